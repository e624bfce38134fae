"""Finding a program, or obtaining it without root from conda-forge or from Debian."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import AsyncFileLock
from rich.console import Console

from evenhand.errors import SetupError


@dataclass(frozen=True)
class Program:
    name: str
    conda: str | None
    debian: str | None
    install_lines: dict[str, str]
    """What to tell the user, by package manager, when it cannot be obtained."""


async def obtain(program: Program, cache: Path) -> Path:
    """The program on PATH, else the one in `cache`, fetched first if it is not there."""
    if found := shutil.which(program.name) or shutil.which(program.name, path="/usr/sbin"):
        return Path(found)
    home = cache / "programs" / program.name
    home.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(f"{home}.lock"):
        finished = home / "finished"  # absent after an interrupted install
        if finished.exists() and (path := _within(home, program.name)):
            return path
        failures = []
        for origin, package, fetch in (
            ("conda-forge", program.conda, _from_conda_forge),
            ("Debian", program.debian, _from_debian),
        ):
            if package is None:
                continue
            Console(stderr=True).print(f"Looking for {program.name} in {origin}...")
            shutil.rmtree(home, ignore_errors=True)
            try:
                await fetch(package, home)
            except Exception as error:  # noqa: BLE001 (rattler's errors share no base class)
                failures.append(f"{origin}: {' '.join(str(error).split())[:200]}")
                continue
            if path := _within(home, program.name):
                finished.touch()
                return path
    raise SetupError(
        f"{program.name} is not on PATH and could not be obtained ({'; '.join(failures)}). "
        f"Install it with: {_install_line(program)}"
    )


def _within(home: Path, name: str) -> Path | None:
    paths = (home / folder / name for folder in ("bin", "usr/bin", "usr/sbin"))
    return next((path for path in paths if path.is_file()), None)


def _install_line(program: Program) -> str:
    usable = (line for tool, line in program.install_lines.items() if shutil.which(tool))
    if program.conda is None:
        return next(usable, f"sudo apt-get install {program.debian}")
    return next(usable, f"conda install -c conda-forge {program.conda.partition(' ')[0]}")


async def _from_conda_forge(package: str, home: Path) -> None:
    import rattler

    packages = home.parent / "conda-packages"
    records = await rattler.solve(
        ["conda-forge"],
        [package],
        gateway=rattler.Gateway(cache_dir=packages / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, home, cache_dir=packages, show_progress=sys.stderr.isatty())


async def _from_debian(package: str, home: Path) -> None:
    if not shutil.which("apt-get"):
        raise SetupError("no package for this system")
    await asyncio.to_thread(_unpack_debian, package, home)


def _unpack_debian(package: str, home: Path) -> None:
    """Apt checks the signatures as ever; lists of its own let it run without root."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists/partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}/lists"]
        apt += ["-o", f"Dir::Cache={scratch}", "-o", "Acquire::Languages=none"]
        # One unreachable source fails the update, though the package may be in another.
        subprocess.run([*apt, "update"], capture_output=True, check=False)
        fetched = subprocess.run(
            [*apt, "download", package], cwd=scratch, capture_output=True, text=True, check=False
        )
        if fetched.returncode:
            raise SetupError(fetched.stderr)
        subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), home], check=True)
