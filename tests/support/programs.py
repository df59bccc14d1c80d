"""Programs that tests need: from PATH, else installed once into `.servers/`, from conda-forge or Debian."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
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


def find_debian_program(name, package, folder=INSTALLED):
    """The command that runs a server which conda-forge lacks, or None on a system with neither it nor APT."""
    if on_path := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return [on_path]
    if not shutil.which("apt-get"):
        return None
    prefix = debian_prefix(package, folder=folder)
    return ["env", f"LD_LIBRARY_PATH={debian_libraries(prefix)}", str(prefix / "usr/sbin" / name)]


def debian_prefix(*packages, folder=INSTALLED):
    """A folder with the packages, and those that they need and the system lacks.

    They are only unpacked. That takes no root and starts nothing.
    """
    prefix = folder / packages[0]
    complete = prefix / ".complete"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "install.lock"):
        if not complete.exists():
            print(f"Unpacking Debian's {packages[0]} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            prefix.mkdir()
            unpack_debian(prefix, "install", "--download-only", "--no-install-recommends", *packages)
            complete.touch()
    return prefix


def debian_libraries(prefix):
    """The LD_LIBRARY_PATH of a `debian_prefix`. PulseAudio's library looks for its other half under `/` alone."""
    patterns = ("usr/lib/*-linux-*", "lib/*-linux-*", "usr/lib/*-linux-*/pulseaudio")
    return os.pathsep.join(str(path) for pattern in patterns for path in prefix.glob(pattern))


def unpack_debian(prefix, *download):
    """`download` is what to ask of `apt-get`. It gets folders of its own, so it needs no root and changes nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("lists", "archives"):
            Path(scratch, part, "partial").mkdir(parents=True)
        options = (f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1")
        apt = ["apt-get", "-qq", *(f"-o{option}" for option in options)]
        subprocess.run([*apt, "update"], check=False)  # One source that fails need not be the one that has them.
        subprocess.run([*apt, *download], cwd=scratch, check=True)
        for archive in Path(scratch).rglob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, prefix], check=True)


async def _install(packages, prefix, cache):
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, target_prefix=prefix, cache_dir=cache, show_progress=False)
