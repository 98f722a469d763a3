"""Turns what a caller passes as a dataset into an argument of the executable."""

import os
from typing import Any, TypeAlias

from ._frames import write_frame
from ._run import Run
from ._schema import DatasetSchema, profile_text

# A frame's type cannot be named without depending on its library.
Source: TypeAlias = str | os.PathLike[str] | DatasetSchema | Any


def source_argument(source: Source, side: str, run: Run, label: str | None = None) -> str:
    """It must follow `--`. `side` tells the sources of one run apart, and `label` names a frame in the result."""
    if isinstance(source, str | os.PathLike):
        name: str = os.fspath(source)
        # Alone, a dash would mean standard input.
        return "./-" if name == "-" else name
    if isinstance(source, DatasetSchema):
        path = run.file(f"{side}.profile.json", source.source)
        path.write_text(profile_text(source), encoding="utf-8")
    else:
        path = run.file(f"{side}.arrow", f"<{side} frame>" if label is None else label)
        write_frame(source, path)
    return str(path)
