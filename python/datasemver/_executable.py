"""Finds the executable that was installed with this package, and runs it."""

import subprocess
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from ._errors import DatasemverError

_SECONDS_TO_CLEAN_UP = 5


@cache
def executable() -> Path:
    """PATH is not searched: it may lead to another version, and a notebook's often lacks its own environment."""
    name = "datasemver.exe" if sys.platform == "win32" else "datasemver"
    # `pip install --target` moves the scripts next to the package, and leaves its record of them wrong.
    places = [Path(__file__).parent.parent / "bin" / name]
    places += [Path(file.locate()) for file in metadata.files("datasemver") or [] if file.name == name]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise DatasemverError("the executable of this package is missing", "install the wheel again")


def execute(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    with subprocess.Popen(
        [executable(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as child:
        try:
            output, errors = child.communicate()
        except BaseException:
            _stop(child)
            raise
    return subprocess.CompletedProcess(arguments, child.returncode, output, errors)


def _stop(child: subprocess.Popen[str]) -> None:
    """Asks first, so that the child removes its temporary files, which `subprocess.run` gives it no time for."""
    child.terminate()
    try:
        child.wait(_SECONDS_TO_CLEAN_UP)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
        child.wait()
