"""CmdStan, its compiler and compiled programs, each made on first use and kept in the user's cache."""

import asyncio
import logging
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cmdstanpy

from stallwise.cache import cached_folder
from stallwise.errors import UserError
from stallwise.progress import log, step

CMDSTAN_VERSION = "2.39.0"

_WAYS_OUT = (
    "Set CMDSTAN to the folder of an installed CmdStan, or build without category prices with "
    "--vars '{prices_method: none}'."
)


@contextmanager
def stan_program(source: Path) -> Iterator[cmdstanpy.CmdStanModel]:
    """The compiled program, with the environment that it needs for as long as it is in use."""
    cmdstan = find_cmdstan()
    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)

    def compile_in(folder: Path) -> None:
        log.info("Compiling the Stan program, once. This takes about half a minute.")
        with step("Compiling the Stan program"):
            try:
                cmdstanpy.compile_stan_file(shutil.copy(source, folder))
            except (ValueError, RuntimeError) as error:
                raise UserError(f"CmdStan in {cmdstan} could not compile: {error}\n{_WAYS_OUT}") from error

    with _environment(cmdstan):
        key = f"{cmdstan}{cmdstanpy.cmdstan_version()}{source.read_text(encoding='utf-8')}"
        program = cached_folder(source.stem, key, compile_in) / source.stem
        yield cmdstanpy.CmdStanModel(exe_file=f"{program}{cmdstanpy.utils.EXTENSION}")


def find_cmdstan() -> Path:
    if given := os.environ.get("CMDSTAN"):
        if not Path(given, "makefile").is_file():
            raise UserError(
                f"CMDSTAN is {given}, which holds no CmdStan. Correct it, or unset it to have one installed."
            )
        return Path(given).resolve()
    return cached_folder("cmdstan", CMDSTAN_VERSION, _install) / "bin" / "cmdstan"


def _install(prefix: Path) -> None:
    import rattler

    async def install() -> None:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"cmdstan =={CMDSTAN_VERSION}"],
            gateway=rattler.Gateway(cache_dir=prefix / "downloads"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=prefix / "downloads", show_progress=False)

    if " " in str(prefix):
        raise UserError(f"CmdStan cannot compile in {prefix.parent}. Set STALLWISE_CACHE to a path without spaces.")
    log.info("Installing CmdStan %s and its compiler from conda-forge, once, into %s", CMDSTAN_VERSION, prefix)
    try:
        # asyncio.run would take away the event loop that dbt-duckdb gives this thread.
        with step("Installing CmdStan"), ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, install()).result()
    except Exception as error:  # rattler's errors share no base class
        raise UserError(
            f"CmdStan could not be installed from conda-forge ({error}). "
            f"If this machine is offline, connect it for one build. Otherwise: {_WAYS_OUT}"
        ) from error
    shutil.rmtree(prefix / "downloads")


@contextmanager
def _environment(cmdstan: Path) -> Iterator[None]:
    """conda-forge's CmdStan lies beside its own make and compiler. The system's compiler cannot link its TBB."""
    before = os.environ.copy()
    os.environ["CMDSTAN"] = str(cmdstan)
    # `make build` would pass its own options on to CmdStan's make.
    os.environ.pop("MAKEFLAGS", None)
    compilers = [*cmdstan.parent.glob("*-conda-*-g++"), *cmdstan.parent.glob("*-apple-*-clang++")]
    if compilers:
        os.environ["CXX"] = str(compilers[0])
        os.environ["PATH"] = f"{cmdstan.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
