"""Programs and libraries that PyPI does not carry, installed from conda-forge into the user's cache."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stallwise.runtime.cache import cached_folder
from stallwise.runtime.errors import UserError
from stallwise.runtime.progress import log, step


def installed(package: str, version: str, otherwise: str) -> Path:
    """The folder that holds the package and all it needs. `otherwise` tells the user how to do without."""

    async def install(prefix: Path) -> None:
        import rattler

        packages = await rattler.solve(
            ["conda-forge"],
            [f"{package} =={version}"],
            gateway=rattler.Gateway(cache_dir=prefix / "downloads"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=prefix / "downloads", show_progress=False)

    def fill(prefix: Path) -> None:
        log.info("Installing %s %s from conda-forge, once, into %s", package, version, prefix)
        try:
            # asyncio.run would take away the event loop that dbt-duckdb gives this thread.
            with step(f"Installing {package}"), ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, install(prefix)).result()
        except Exception as error:  # rattler's errors share no base class
            raise UserError(
                f"{package} could not be installed from conda-forge ({error}). "
                f"If this machine is offline, connect it for one build. {otherwise}"
            ) from error
        shutil.rmtree(prefix / "downloads")

    return cached_folder(package, version, fill)
