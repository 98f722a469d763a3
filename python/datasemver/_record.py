"""The way between JSON and the dataclasses of a result."""

import json
from dataclasses import dataclass, fields
from datetime import date
from enum import Enum
from typing import Any, Literal, TypeVar

_R = TypeVar("_R", bound="Record")


@dataclass
class Record:
    """The two methods are named as pydantic's, which code for DataSemver 0.8.2 calls."""

    def model_dump(self, *, mode: Literal["python", "json"] = "python") -> dict[str, Any]:
        """The attributes as nested dicts and lists. With `mode="json"`, dates and enums become strings."""
        return {name: _dumped(getattr(self, name), mode) for name in _public_fields(type(self))}

    def model_dump_json(self, *, indent: int | None = None) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=indent, ensure_ascii=False)


def build(kind: type[_R], data: dict[str, Any], **parsed: Any) -> _R:
    """Fills a record from the keys of `data` that it knows. `parsed` has those that are not plain JSON."""
    plain = {name: data[name] for name in _public_fields(kind) if name in data}
    return kind(**(plain | parsed))


def _public_fields(kind: type[Record]) -> list[str]:
    return [field.name for field in fields(kind) if not field.name.startswith("_")]


def _dumped(value: Any, mode: Literal["python", "json"]) -> Any:
    if isinstance(value, Record):
        return value.model_dump(mode=mode)
    if isinstance(value, dict):
        return {key: _dumped(item, mode) for key, item in value.items()}
    if isinstance(value, list):
        return [_dumped(item, mode) for item in value]
    if mode == "json" and isinstance(value, Enum):
        return value.value
    if mode == "json" and isinstance(value, date):
        return value.isoformat()
    return value
