"""The summary of one version of a dataset, and the profile that stores it."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._record import Record, build


@dataclass(kw_only=True)
class ColumnStats(Record):
    """The statistics of one column. Times are seconds since 1970."""

    name: str
    dtype: str
    logical_type: str | None = None
    row_count: int
    null_ratio: float
    cardinality: int
    mean: float | None = None
    std: float | None = None
    minimum: float | None = None
    maximum: float | None = None
    mode: str | None = None
    categories: list[str] | None = None
    quantiles: list[float] | None = None
    category_counts: dict[str, int] | None = None

    @property
    def is_numeric(self) -> bool:
        return self.dtype in ("int64", "float64")

    @property
    def is_temporal(self) -> bool:
        return self.dtype == "datetime64"

    @property
    def non_null_count(self) -> int:
        return round(self.row_count * (1 - self.null_ratio))

    @property
    def uniqueness(self) -> float:
        """The distinct values as a share of those that are not null."""
        return self.cardinality / self.non_null_count if self.non_null_count else 0.0


@dataclass(kw_only=True)
class DatasetSchema(Record):
    """A profile in memory: it stands in for the data in a comparison."""

    source: str
    row_count: int
    columns: dict[str, ColumnStats] = field(default_factory=dict)
    # The whole profile, whose fingerprints and ranks have no attributes.
    _profile: dict[str, Any] | None = field(default=None, repr=False, compare=False)

    @property
    def column_names(self) -> list[str]:
        return list(self.columns)


def schema_from_json(dataset: dict[str, Any], profile: dict[str, Any] | None = None) -> DatasetSchema:
    # Copies, so that an edit to the schema shows as a difference from its profile.
    columns = {name: build(ColumnStats, deepcopy(stats)) for name, stats in dataset.get("columns", {}).items()}
    return build(DatasetSchema, dataset, columns=columns, _profile=profile)


def profile_text(schema: DatasetSchema, engine: str | None = None) -> str:
    profile = schema._profile
    if profile is not None and _still_describes(profile, schema):
        profile = profile | {"dataset": profile["dataset"] | {"source": schema.source}}
    else:
        profile = _profile_of_attributes(schema, engine)
    return json.dumps(profile, indent=2, ensure_ascii=False) + "\n"


def _still_describes(profile: dict[str, Any], schema: DatasetSchema) -> bool:
    """Whether the schema is as it was loaded. If not, the fingerprints would overrule the caller's edits."""
    loaded = schema_from_json(profile["dataset"])
    return loaded.row_count == schema.row_count and list(loaded.columns.items()) == list(schema.columns.items())


def _profile_of_attributes(schema: DatasetSchema, engine: str | None) -> dict[str, Any]:
    """The attributes are all that a profile of DataSemver 0.8.2 holds, so this is one."""
    return {
        "profile_version": 1,
        "created_with": "0.8.2",
        "created_at": datetime.now().astimezone().date().isoformat(),
        "engine": engine or "pandas",
        "dataset": schema.model_dump(mode="json"),
    }
