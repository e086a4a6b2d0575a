"""CmdStan, its compiler and compiled programs, each made on first use and kept in the user's cache."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cmdstanpy

from stallwise.runtime.cache import cache_root, cached_folder
from stallwise.runtime.conda_forge import installed
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import log, step

CMDSTAN_VERSION = "2.39.0"

_WAYS_OUT = (
    "You can also set CMDSTAN to the folder of an installed CmdStan, build without category prices with "
    "--exclude fit_prices+, or without any prices with the setting prices_method: none."
)


@contextmanager
def stan_program(source: Path) -> Iterator[cmdstanpy.CmdStanModel]:
    """The compiled program, with the environment that it needs for as long as it is in use."""
    cmdstan = find_cmdstan()
    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)

    def compile_in(folder: Path) -> None:
        log.info("Compiling the Stan program, once. This takes up to a minute.")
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
    if " " in str(cache_root()):
        raise UserError(f"CmdStan cannot compile in {cache_root()}. Set STALLWISE_CACHE to a path without spaces.")
    return installed("cmdstan", CMDSTAN_VERSION, _WAYS_OUT) / "bin" / "cmdstan"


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
