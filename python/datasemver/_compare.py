"""Compares two versions of a dataset."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._enums import ChangeType, Severity
from ._errors import DatasemverError
from ._options import CompareOptions, check_names, flags
from ._report import AnalysisReport, Change, report_from_json
from ._rules import RuleSet, rules_argument
from ._run import Run, new_run
from ._schema import DatasetSchema
from ._sources import Source, source_argument

if TYPE_CHECKING:
    from typing_extensions import Unpack


def analyze(
    old_path: Source,
    new_path: Source,
    rules: RuleSet | str | os.PathLike[str] | None = None,
    current_version: str | None = None,
    diff_config: None = None,
    schema_only: bool = False,
    key: Sequence[str] | None = None,
    engine: str | None = None,
    **options: Unpack[CompareOptions],
) -> AnalysisReport:
    """Says which bump the change from one version to another deserves, as `datasemver diff` does.

    A version is a path, an address, a pandas, polars or Arrow frame, or a `DatasetSchema`.
    `options` are that command's flags, as in `where="region = 'EU'"` or `abs_tolerance={"price": 0.01}`.
    """
    check_names(options, CompareOptions.__annotations__)
    if diff_config is not None:
        raise DatasemverError("diff_config is not supported", "set thresholds in the rules")
    with new_run() as run:
        named = {
            "rules": rules_argument(rules, run),
            "current_version": current_version,
            "schema_only": schema_only,
            "key": key,
            "engine": engine,
        }
        given = flags({**named, **options})
        return _diff(run, given, source_argument(old_path, "old", run), source_argument(new_path, "new", run))


def analyze_schemas(
    old: DatasetSchema,
    new: DatasetSchema,
    rules: RuleSet | str | os.PathLike[str] | None = None,
    current_version: str | None = None,
    diff_config: None = None,
    extra_changes: None = None,
) -> AnalysisReport:
    """Compares two profiles that are held in memory."""
    if extra_changes:
        raise DatasemverError("extra_changes is not supported", "pass the data and a key to `analyze`")
    return analyze(old, new, rules, current_version, diff_config)


def compare_rows(old: Any, new: Any, key: Sequence[str], old_source: str, new_source: str) -> list[Change]:
    """The findings on rows that were edited, added or removed between two frames."""
    given = flags({"key": key})
    if not given:
        raise DatasemverError("key: no column is named", "name the columns that identify a row")
    with new_run() as run:
        sources = source_argument(old, "old", run, old_source), source_argument(new, "new", run, new_source)
        report = _diff(run, given, *sources)
    on_rows = (ChangeType.ROWS_MODIFIED, ChangeType.ROWS_REPLACED)
    return [change for change in report.diff.changes if change.type in on_rows]


def assert_compatible(
    old: Source, new: Source, at_most: Severity | str | None = "minor", **arguments: Any
) -> AnalysisReport:
    """Raises an `AssertionError` with the report if the bump is greater than `at_most`. None allows no bump.

    `arguments` go to `analyze`.
    """
    # pytest then points at the caller's line.
    __tracebackhide__ = True
    if at_most is not None and at_most not in list(Severity):
        raise DatasemverError(f"at_most: {at_most!r} is not a bump", "choose 'patch', 'minor', 'major' or None")
    report = analyze(old, new, **arguments)
    if report.bump is not None and (at_most is None or report.bump > at_most):
        allowed = "no bump" if at_most is None else f"at most {Severity(at_most).value}"
        raise AssertionError(f"the change is {report.bump.value}, and {allowed} is allowed\n{report}")
    return report


def _diff(run: Run, given: list[str], old: str, new: str) -> AnalysisReport:
    report = run.json(["diff", "--json", *given, "--", old, new])
    if "diff" not in report:
        raise DatasemverError("these sources hold several datasets", "compare one at a time, as in 'book.xlsx#Sheet'")
    return report_from_json(report)
