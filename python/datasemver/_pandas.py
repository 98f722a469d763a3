"""Turns a pandas frame into an Arrow table, where pyarrow alone would change its meaning."""

from collections import defaultdict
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
        prepared = _prepared(name, column)
        if prepared is not column:
            frame[name] = prepared
    frame.index = _prepared_index(frame.index)
    try:
        return pyarrow.Table.from_pandas(frame)
    except (pyarrow.ArrowException, TypeError, OverflowError) as error:
        cause = "; ".join(str(part) for part in error.args)
        raise DatasemverError(cause, "convert that column with `astype`, or drop it") from error


def _prepared_index(index: Any) -> Any:
    import pandas

    names = [str(name) for name in index.names if name is not None]
    for name in names:
        if names.count(name) > 1:
            raise DatasemverError(f"several levels of the index are named {name!r}", "rename them with `rename_axis`")
    levels = []
    for position, name in enumerate(index.names):
        level = _prepared(name or "index", index.get_level_values(position))
        levels.append(level.rename(None if name is None else str(name)))
    return levels[0] if len(levels) == 1 else pandas.MultiIndex.from_arrays(levels)


def _prepared(name: str, values: Any) -> Any:
    """A column or a level of the index, in a form that pyarrow converts without loss."""
    import pandas

    if _is_span(values.dtype):
        return values.astype("string")
    if isinstance(values.dtype, pandas.CategoricalDtype) and not _is_plain(values.dtype.categories):
        values = values.astype(object)
    if _is_plain(values):
        return values
    _refuse_mixed(name, values)
    return _with_nanoseconds(values)


def _is_plain(values: Any) -> bool:
    import pandas

    return values.dtype != object or pandas.api.types.infer_dtype(values) in _PLAIN_OBJECTS


def _is_span(dtype: Any) -> bool:
    """Periods and intervals go as their text: Arrow would make the month 2025-01 the number 660."""
    import pandas

    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return isinstance(dtype, pandas.PeriodDtype | pandas.IntervalDtype)


def _with_nanoseconds(objects: Any) -> Any:
    """pyarrow cuts times and durations that are held as objects to microseconds."""
    import pandas

    for value in objects:
        if isinstance(value, pandas.Timestamp) and value.nanosecond:
            return pandas.to_datetime(objects, utc=value.tzinfo is not None)
        if isinstance(value, pandas.Timedelta) and value.nanoseconds:
            return pandas.to_timedelta(objects)
    return objects


def _refuse_mixed(name: str, values: Any) -> None:
    """pyarrow casts every object to the first one's type, so a time after a date would lose its hour."""
    import pandas

    if _is_plain(values):
        return
    values = values.dropna()
    kinds = {_kind(value) for value in values}
    if len(kinds) > 1:
        cause = f"column {name!r} mixes {' and '.join(sorted(kinds))}"
        raise DatasemverError(cause, "give it one type, as with `astype(str)`")
    if kinds == {"time"} and any(value.tzinfo is not None for value in values):
        cause = f"column {name!r} holds times of day with a zone, which Arrow drops"
        raise DatasemverError(cause, "convert it with `astype(str)`")
    if kinds == {"list"}:
        # An array with a type of its own cannot be mixed.
        items = [item for value in values if getattr(value, "dtype", object) == object for item in value]
        _refuse_mixed(name, pandas.Series(items, dtype=object))
    elif kinds == {"dict"}:
        fields = defaultdict(list)
        for value in values:
            for field, item in value.items():
                fields[field].append(item)
        for field, items in fields.items():
            _refuse_mixed(f"{name}.{field}", pandas.Series(items, dtype=object))


def _kind(value: Any) -> str:
    import pandas

    if isinstance(value, datetime):
        return "datetime" if value.tzinfo is None else "datetime with a time zone"
    if pandas.api.types.is_integer(value) or pandas.api.types.is_float(value):
        return "number"
    if pandas.api.types.is_list_like(value) and not isinstance(value, dict):
        return "list"
    return type(value).__name__
