"""Writes a frame as an Arrow file, which keeps its types, time zones and nulls."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from . import _pandas
from ._errors import DatasemverError


def write_frame(frame: Any, path: Path) -> None:
    if _is_a(frame, "polars", "LazyFrame"):
        _write_polars(frame.collect(), path)
    elif _is_a(frame, "polars", "DataFrame"):
        _write_polars(frame, path)
    elif _is_a(frame, "pandas", "DataFrame"):
        _write_arrow(_pandas.as_table(frame, _pyarrow()), path)
    # A series offers a stream too, but not one of rows.
    elif hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        _write_arrow(_pyarrow().table(frame), path)
    else:
        raise TypeError(f"expected a path or a pandas, polars or Arrow frame, not {type(frame).__name__}")


def _is_a(frame: Any, library: str, name: str) -> bool:
    """A library that was never imported has made no frame, so this imports none."""
    module = sys.modules.get(library)
    return module is not None and isinstance(frame, getattr(module, name))


def _pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError as missing:
        # A detour through CSV or JSON would lose types, and so change verdicts.
        raise DatasemverError("this frame cannot be read without pyarrow", "run `pip install pyarrow`") from missing
    return pyarrow


def _write_polars(frame: Any, path: Path) -> None:
    for name, dtype in frame.schema.items():
        # Such a column would be written as the addresses of its objects.
        if dtype == sys.modules["polars"].Object:
            raise DatasemverError(f"column {name!r} holds Python objects", "cast it to a type of polars, or drop it")
    frame.write_ipc(path)


def _write_arrow(table: Any, path: Path) -> None:
    for name, count in Counter(table.column_names).items():
        if count > 1:
            raise DatasemverError(f"{count} columns are named {name!r}", "give each a name of its own")
    ipc = _pyarrow().ipc
    # A file has one dictionary for a column, where each chunk of a table may have its own.
    with ipc.new_file(str(path), table.schema, options=ipc.IpcWriteOptions(unify_dictionaries=True)) as file:
        # The executable holds a batch whole.
        file.write_table(table, max_chunksize=65_536)
