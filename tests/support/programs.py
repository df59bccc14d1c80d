"""Programs that tests need: from PATH, else installed once from conda-forge into `.servers/` of the checkout."""

import asyncio
import shutil
import sys
from pathlib import Path

from filelock import FileLock

INSTALLED = Path(__file__).resolve().parents[2] / ".servers"


def find_program(name, *packages, folder=INSTALLED):
    """The path of the program `name`, which the conda-forge `packages` provide."""
    if on_path := shutil.which(name):
        return Path(on_path)
    prefix = folder / packages[0]
    complete = prefix / ".complete"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "install.lock"):
        if not complete.exists():
            print(f"{name} is not on PATH: installing it from conda-forge into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(packages, prefix, folder / "cache"))
            complete.touch()
    return prefix / "bin" / name


async def _install(packages, prefix, cache):
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, target_prefix=prefix, cache_dir=cache, show_progress=False)
