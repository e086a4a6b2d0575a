"""The `stallwise` command."""

import argparse
from dataclasses import fields
from pathlib import Path

from stallwise.demo.files import WRITERS, Size, write_demo


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="stallwise", description="Tools that go with the Stallwise dbt project.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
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
    options = parser.parse_args(arguments)
    options.run(options)


def _demo_data(options: argparse.Namespace) -> None:
    given = {name: count for name in vars(Size()) if (count := getattr(options, name)) is not None}
    if not 0 < options.scale < 1e6 or options.seed < 0 or any(count < 1 for count in given.values()):
        options.parser.error("the scale and the counts must be above 0, and the seed at least 0")
    size = Size(**{name: max(1, round(count * options.scale)) for name, count in vars(Size()).items()} | given)
    try:
        # The demo's file names are those of real inputs.
        if options.folder.exists() and any(options.folder.iterdir()):
            options.parser.error(f"{options.folder} is not empty. Name a new folder, so that no file is overwritten")
        write_demo(options.folder, size, options.seed, options.format)
    except OSError as error:
        options.parser.error(str(error))
    print(f"Wrote a synthetic marketplace to {options.folder}. Build it with data_dir set to that folder.")
