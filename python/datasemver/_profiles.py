"""Makes, reads and writes profiles."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import NotFoundError, ProfileError
from ._options import ReadOptions, check_names, flags
from ._run import new_run
from ._schema import DatasetSchema, profile_text, schema_from_json
from ._sources import Source, source_argument

if TYPE_CHECKING:
    from typing_extensions import Unpack


def load_schema(
    path: Source, schema_only: bool = False, engine: str | None = None, **options: Unpack[ReadOptions]
) -> DatasetSchema:
    """Profiles a dataset, as `datasemver profile` does."""
    check_names(options, ReadOptions.__annotations__)
    return _profiled(path, "<frame>", {"schema_only": schema_only, "engine": engine, **options})


def schema_from_frame(frame: Any, source: str) -> DatasetSchema:
    """Profiles a pandas, polars or Arrow frame, which reports will call `source`."""
    return _profiled(frame, source, {})


def read_profile(path: str | os.PathLike[str]) -> DatasetSchema:
    """Opens a stored profile. Any other file is a `ProfileError`."""
    try:
        stored = _local(path).read_bytes()
    except FileNotFoundError as missing:
        raise NotFoundError(f"{path}: no such file or folder", "check the path") from missing
    with new_run() as run:
        # Under this name the executable checks it as a profile, and never reads it as data.
        copy = run.file("stored.profile.json", os.fspath(path))
        copy.write_bytes(stored)
        run.json(["profile", "--output=-", "--", str(copy)], ProfileError)
    profile = json.loads(stored)
    return schema_from_json(profile["dataset"], profile)


def write_profile(schema: DatasetSchema, path: str | os.PathLike[str], engine: str | None = None) -> Path:
    """Stores a profile. It replaces an earlier profile, and no other file.

    `engine` is recorded only for a schema that does not know its own.
    """
    path = _local(path)
    if path.exists() and not path.stat().st_mode & 0o222:
        raise ProfileError(f"{path}: this file is read-only", "name another file, or make it writable")
    if path.exists() and path.stat().st_size > 0:
        try:
            read_profile(path)
        except ProfileError as error:
            raise ProfileError(f"{path}: this file is not a profile", "name another file, or remove it") from error
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # A rename within one file system replaces the file whole or not at all.
    with tempfile.TemporaryDirectory(prefix=".datasemver-", dir=target.parent) as folder:
        draft = Path(folder, "profile")
        draft.write_bytes(profile_text(schema, engine).encode())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    return path


def _local(path: str | os.PathLike[str]) -> Path:
    """A leading `~` is the home folder, as it is for the executable."""
    if "://" in os.fspath(path):
        # The address is not quoted, since it may hold a password.
        raise ProfileError("expected the path of a local file, not an address", "copy the profile to or from there")
    return Path(os.path.expanduser(path))


def _profiled(source: Source, label: str, options: dict[str, Any]) -> DatasetSchema:
    with new_run() as run:
        argument = source_argument(source, "data", run, label)
        profile = run.json(["profile", "--output=-", *flags(options), "--", argument])
    return schema_from_json(profile["dataset"], profile)
