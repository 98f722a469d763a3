"""One run of the executable, with the temporary files that stand for Python objects."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._errors import DatasemverError, error_from
from ._executable import execute


class Run:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._labels: dict[str, str] = {}

    def file(self, name: str, label: str) -> Path:
        """A path for a temporary file, which results and errors will call `label`."""
        path = self._folder / name
        self._labels[str(path)] = label
        return path

    def json(self, arguments: list[str], error: type[DatasemverError] = DatasemverError) -> Any:
        done = execute([*arguments[:1], "--color=never", *arguments[1:]])
        if done.returncode != 0:
            printed = done.stderr or f"the executable ended with status {done.returncode}"
            raise error_from(self._relabelled(printed), error)
        try:
            return self._relabelled(json.loads(done.stdout))
        except json.JSONDecodeError as broken:
            raise DatasemverError(f"the executable's output is not JSON: {broken}") from broken

    def _relabelled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._relabelled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._relabelled(item) for item in value]
        if isinstance(value, str):
            for path, label in self._labels.items():
                value = value.replace(path, label)
        return value


@contextmanager
def new_run() -> Iterator[Run]:
    with tempfile.TemporaryDirectory(prefix="datasemver-") as folder:
        yield Run(Path(folder))
