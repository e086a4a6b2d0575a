"""The arguments of each command."""

import argparse
import math
import sys
from dataclasses import fields
from pathlib import Path

import yaml

from stallwise.cli.check import check
from stallwise.cli.scaffold import as_vars, write_project
from stallwise.demo.files import WRITERS, Size, write_demo
from stallwise.inputs.proposals import propose_settings
from stallwise.market.files import FILE as PUBLISHED_FILE
from stallwise.runtime.errors import UserError
from stallwise.warehouse.dbt_process import warehouse_path

# Mail adds a third to an attachment, and most servers take 20 MB.
REPORT_MB = 12


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="stallwise", description="Tools that go with the Stallwise dbt project.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    summary = "show what a build would load, reject, run and skip, without fitting anything"
    checking = commands.add_parser("check", help=summary, description=summary)
    checking.add_argument("data_dir", nargs="?", help="short for the setting data_dir")
    checking.add_argument("--vars", default="{}", help="settings, as for dbt: '{preset: mercari}'")
    checking.add_argument("--project-dir", type=Path, default=Path(), help="the dbt project (default: this folder)")
    checking.set_defaults(run=_check, parser=checking)

    summary = "write a synthetic marketplace as input files"
    demo = commands.add_parser("demo-data", help=summary, description=summary)
    demo.add_argument(
        "folder", type=Path, nargs="?", default=Path("demo_data"), help="new or empty (default: demo_data)"
    )
    demo.add_argument("--scale", type=float, default=1.0, help="multiplies every count not given (default: 1)")
    for count in fields(Size):
        demo.add_argument(f"--{count.name}", type=int, metavar="N", help=f"default: {count.default} times the scale")
    demo.add_argument("--seed", type=int, default=0, help="default: 0")
    demo.add_argument("--format", choices=WRITERS, default="csv", help="default: csv")
    demo.set_defaults(run=_demo_data, parser=demo)

    summary = "make a dbt project for your exports or the demo, with every setting as a comment"
    init = commands.add_parser("init", help=summary, description=summary)
    init.add_argument(
        "folder", type=Path, metavar="DIR", nargs="?", default=Path(), help="new or empty (default: this one)"
    )
    init.add_argument(
        "--from", type=Path, dest="data_dir", metavar="FOLDER", help="your exports: sets a preset or a mapping for them"
    )
    init.set_defaults(run=_init, parser=init)

    summary = "write the published results as one HTML file that opens offline"
    report = commands.add_parser("report", help=summary, description=summary)
    report.add_argument("--output", type=Path, default=Path("report.html"), metavar="FILE", help="default: report.html")
    report.add_argument("--published", type=Path, metavar="FILE", help="default: published.duckdb beside the warehouse")
    report.add_argument("--title", help="the marketplace's name (default: that of the data set)")
    readers = report.add_mutually_exclusive_group()
    readers.add_argument("--shop", metavar="ID", help="one shop's complete report, with no other shop's figures")
    readers.add_argument("--users", action="store_true", help="adds users' ids, histories and recommendations")
    report.add_argument(
        "--max-mb", type=float, metavar="N", help=f"the file's largest size (default: {REPORT_MB}, or any with --shop)"
    )
    report.set_defaults(run=_report, parser=report)

    summary = "what to charge for a draft listing and whether it will sell, from the last good build"
    quote = commands.add_parser("quote", help=summary, description=summary)
    quote.add_argument(
        "draft", nargs="+", metavar="DRAFT", help="COLUMN=VALUE pairs, a JSON object, or a file of drafts"
    )
    quote.add_argument("--folder", type=Path, help="holds published.duckdb (default: that of the warehouse)")
    quote.add_argument("--format", choices=("text", "csv", "json"), help="default: text for one draft, csv for a file")
    quote.add_argument("--output", type=Path, metavar="FILE", help="default: the terminal")
    quote.set_defaults(run=_quote, parser=quote)

    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except (OSError, UserError) as error:
        options.parser.error(str(error))


def _require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Name a new folder, so that no file is overwritten")


def _init(options: argparse.Namespace) -> None:
    _require_empty(options.folder)
    if options.data_dir is None:
        write_project(options.folder, {})
        print(f"Made a dbt project in {options.folder}. Run `dbt build` there for the demo, or set data_dir first.")
        return
    data_dir = options.data_dir.expanduser().resolve()
    settings = {"data_dir": str(data_dir)} | propose_settings(data_dir)
    write_project(options.folder, settings)
    print(f"Made a dbt project in {options.folder}, with these settings in dbt_project.yml:\n\n{as_vars(settings)}")
    print("Run `stallwise check` there to see how the files are read, and then `dbt build`.")


def _report(options: argparse.Namespace) -> None:
    from stallwise.report.marts import Audience
    from stallwise.report.page import write_report

    megabytes = options.max_mb
    if megabytes is None:
        megabytes = REPORT_MB if options.shop is None else math.inf
    published = options.published or warehouse_path().with_name(PUBLISHED_FILE)
    audience = Audience(options.shop, options.users)
    note = write_report(published, options.output, audience, megabytes * 1e6, options.title)
    print(f"Wrote {options.output} ({options.output.stat().st_size / 1e6:.1f} MB). {note}")


def _quote(options: argparse.Namespace) -> None:
    from stallwise.cli.quote import quote

    quote(options.draft, options.folder or warehouse_path().parent, options.format, options.output)


def _check(options: argparse.Namespace) -> None:
    try:
        settings = yaml.safe_load(options.vars)
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        options.parser.error("--vars must be a YAML mapping, such as '{preset: mercari}'")
    if not (options.project_dir / "dbt_project.yml").is_file():
        options.parser.error("there is no dbt_project.yml here. Run it in the project's folder, or give --project-dir")
    if options.data_dir is not None:
        settings["data_dir"] = options.data_dir
    sys.exit(0 if check(options.project_dir, settings) else 1)


def _demo_data(options: argparse.Namespace) -> None:
    given = {name: count for name in vars(Size()) if (count := getattr(options, name)) is not None}
    if not 0 < options.scale < 1e6 or options.seed < 0 or any(count < 1 for count in given.values()):
        options.parser.error("the scale and the counts must be above 0, and the seed at least 0")
    size = Size(**{name: max(1, round(count * options.scale)) for name, count in vars(Size()).items()} | given)
    # The demo's file names are those of real inputs.
    _require_empty(options.folder)
    write_demo(options.folder, size, options.seed, options.format)
    print(f"Wrote a synthetic marketplace to {options.folder}. Build it with data_dir set to that folder.")
