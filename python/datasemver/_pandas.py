"""Turns a pandas frame into an Arrow table, where pyarrow alone would change its meaning."""

from datetime import datetime
from typing import Any

from ._errors import DatasemverError

# pandas' words for a column of objects that pyarrow converts as they are.
_PLAIN_OBJECTS = ("string", "bytes", "integer", "floating", "boolean", "decimal", "empty")


def as_table(frame: Any, pyarrow: Any) -> Any:
    """The index goes as `to_parquet` stores it, so a frame equals its own file."""
    frame = frame.copy(deep=False)
    frame.columns = [str(name) for name in frame.columns]
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DatasemverError(f"several columns are named {name!r}", "give each a name of its own")
    for name, column in list(frame.items()):
        _refuse_mixed(name, column)
        if _is_span(column.dtype):
            frame[name] = column.astype("string")
        elif column.dtype == object and _holds_nanoseconds(column):
            frame[name] = column.infer_objects()
    frame.index = _prepared_index(frame.index)
    try:
        return pyarrow.Table.from_pandas(frame)
    except (pyarrow.ArrowException, TypeError, OverflowError) as error:
        cause = "; ".join(str(part) for part in error.args)
        raise DatasemverError(cause, "convert that column with `astype`, or drop it") from error


def _prepared_index(index: Any) -> Any:
    import pandas

    levels = []
    for position, name in enumerate(index.names):
        level = index.get_level_values(position)
        _refuse_mixed(name or "index", level)
        if _is_span(level.dtype):
            level = level.astype("string")
        levels.append(level.rename(None if name is None else str(name)))
    return levels[0] if len(levels) == 1 else pandas.MultiIndex.from_arrays(levels)


def _is_span(dtype: Any) -> bool:
    """Periods and intervals go as their text: Arrow would make the month 2025-01 the number 660."""
    import pandas

    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return isinstance(dtype, pandas.PeriodDtype | pandas.IntervalDtype)


def _holds_nanoseconds(objects: Any) -> bool:
    """pyarrow cuts times that are held as objects to microseconds."""
    import pandas

    return pandas.api.types.infer_dtype(objects) == "datetime" and any(
        getattr(value, "nanosecond", 0) for value in objects.dropna()
    )


def _refuse_mixed(name: str, values: Any) -> None:
    """pyarrow casts every object to the first one's type, so a time after a date would lose its hour."""
    import pandas

    if values.dtype != object or pandas.api.types.infer_dtype(values) in _PLAIN_OBJECTS:
        return
    kinds = {_kind(value) for value in values.dropna()}
    if len(kinds) > 1:
        cause = f"column {name!r} mixes {' and '.join(sorted(kinds))}"
        raise DatasemverError(cause, "give it one type, as with `astype(str)`")


def _kind(value: Any) -> str:
    import pandas

    if isinstance(value, datetime):
        return "datetime" if value.tzinfo is None else "datetime with a time zone"
    if pandas.api.types.is_integer(value) or pandas.api.types.is_float(value):
        return "number"
    if pandas.api.types.is_list_like(value) and not isinstance(value, dict):
        return "list"
    return type(value).__name__
