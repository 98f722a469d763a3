"""Keyword arguments, and the flags that they become."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._errors import DatasemverError

_SWITCHES = ("schema_only", "approximate", "download", "ignore_name_case", "full")


class ReadOptions(TypedDict, total=False):
    """What `datasemver profile` takes."""

    where: str | None
    columns: Sequence[str] | None
    memory_limit: str | None
    input_format: str | None
    delimiter: str | None
    encoding: str | None
    header_row: int | None
    date_order: Literal["dmy", "mdy"] | None
    decimal_mark: Literal["point", "comma"] | None
    null_values: Sequence[str] | None
    approximate: bool
    download: bool


class CompareOptions(ReadOptions, total=False):
    """What `datasemver diff` takes, beyond the named arguments of `analyze`."""

    map: Mapping[str, str] | None
    ignore_name_case: bool
    update: Literal["append", "window", "snapshot", "revision", "sample"] | None
    full: bool
    abs_tolerance: float | Mapping[str, float] | None
    rel_tolerance: float | Mapping[str, float] | None
    exclude: Sequence[str] | None
    cursor: str | None
    bounded: str | float | None
    max_column_examples: int | None
    max_row_only_examples: int | None
    rows_output: str | os.PathLike[str] | None
    accepted: str | os.PathLike[str] | None
    config: str | os.PathLike[str] | None
    select: str | None


def check_names(options: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"unexpected keyword argument {name!r}; the options are {', '.join(known)}")


def flags(options: Mapping[str, Any]) -> list[str]:
    result = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name in _SWITCHES:
            if value:
                result.append(flag)
        elif isinstance(value, bool):
            raise TypeError(f"{name} takes a value, not {value}")
        elif value is not None:
            # Joined by `=`, so that a value that begins with `-` is not taken for a flag.
            result += [f"{flag}={text}" for text in _values(name, value)]
    return result


def _values(name: str, value: Any) -> list[str]:
    """One text for each time that the flag is given."""
    if name in ("key", "exclude"):
        return _words(value)
    if name == "columns":
        return [",".join('"' + column.replace('"', '""') + '"' for column in _words(value))]
    if name == "null_values":
        words = _words(value)
        if any("," in word for word in words):
            raise DatasemverError("null_values: a word cannot hold a comma", "give a list, such as ['NA', 'none']")
        return [",".join(words)]
    if isinstance(value, Mapping):
        return [f"{target}={setting}" for target, setting in value.items()]
    if isinstance(value, os.PathLike):
        return [os.fspath(value)]
    return [str(value)]


def _words(value: Any) -> list[str]:
    """A string is one word, not a sequence of letters. A number names a frame's column as its text does."""
    return [str(value)] if isinstance(value, str | int) else [str(word) for word in value]
