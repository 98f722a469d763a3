"""The result of a comparison. Its attributes are the keys of `datasemver diff --json`."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from . import _display
from ._enums import ChangeType, ColumnStatus, Severity
from ._record import Record, build
from ._schema import DatasetSchema, schema_from_json


@dataclass(kw_only=True)
class Change(Record):
    """One finding: a fact about the two versions, before any rule weighs it."""

    type: ChangeType
    column: str | None = None
    description: str
    metrics: dict[str, float] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    explained_by: str | None = None
    within_chance: bool = False


@dataclass(kw_only=True)
class ClassifiedChange(Record):
    """An ignored finding has a rule and no severity. One that no rule covers has neither."""

    id: str | None = None
    change: Change
    severity: Severity | None = None
    rule: str | None = None


@dataclass(kw_only=True)
class ColumnComparison(Record):
    name: str
    status: ColumnStatus
    renamed_from: str | None = None
    dtype_old: str | None = None
    dtype_new: str | None = None
    logical_type_old: str | None = None
    logical_type_new: str | None = None
    null_ratio_old: float | None = None
    null_ratio_new: float | None = None
    cardinality_old: int | None = None
    cardinality_new: int | None = None


@dataclass(kw_only=True)
class DiffResult(Record):
    """The statistics of both versions, and what differs."""

    old: DatasetSchema
    new: DatasetSchema
    changes: list[Change] = field(default_factory=list)
    columns: list[ColumnComparison] = field(default_factory=list)

    def of_type(self, change_type: ChangeType | str) -> list[Change]:
        wanted = ChangeType(change_type)
        return [change for change in self.changes if change.type == wanted]


@dataclass(kw_only=True)
class AnalysisReport(Record):
    """The verdict and its reasons. `bump` is None if nothing counts."""

    generated_at: date
    old_source: str
    new_source: str
    current_version: str
    next_version: str
    bump: Severity | None
    identical: bool | None = None
    update: dict[str, Any] | None = None
    notes: list[str] = field(default_factory=list)
    consumers: list[dict[str, Any]] = field(default_factory=list)
    diff: DiffResult = field(repr=False)
    classified: list[ClassifiedChange] = field(default_factory=list, repr=False)
    rows: dict[str, Any] | None = field(default=None, repr=False)

    def by_severity(self, severity: Severity | str) -> list[ClassifiedChange]:
        wanted = Severity(severity)
        return [finding for finding in self.classified if finding.severity == wanted]

    def __str__(self) -> str:
        return _display.as_text(self)

    def _repr_html_(self) -> str:
        return _display.as_html(self)


def report_from_json(report: dict[str, Any]) -> AnalysisReport:
    return build(
        AnalysisReport,
        report,
        generated_at=date.fromisoformat(report["generated_at"]),
        bump=_severity(report["bump"]),
        diff=_diff(report["diff"]),
        classified=[_classified(finding) for finding in report["classified"]],
    )


def _diff(diff: dict[str, Any]) -> DiffResult:
    return DiffResult(
        old=schema_from_json(diff["old"]),
        new=schema_from_json(diff["new"]),
        changes=[_change(change) for change in diff["changes"]],
        columns=[build(ColumnComparison, column, status=ColumnStatus(column["status"])) for column in diff["columns"]],
    )


def _classified(finding: dict[str, Any]) -> ClassifiedChange:
    return build(ClassifiedChange, finding, change=_change(finding["change"]), severity=_severity(finding["severity"]))


def _change(change: dict[str, Any]) -> Change:
    return build(Change, change, type=ChangeType(change["type"]))


def _severity(name: str | None) -> Severity | None:
    return None if name is None else Severity(name)
