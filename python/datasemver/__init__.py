"""Compares two versions of a dataset, and says which SemVer bump the change deserves.

The work is done by the `datasemver` executable, which is installed with this package.
"""

from importlib.metadata import version as _version

from ._compare import analyze, analyze_schemas, assert_compatible, compare_rows
from ._enums import ChangeType, ColumnStatus, Severity
from ._errors import DatasemverError, ProfileError, RuleError
from ._profiles import load_schema, read_profile, schema_from_frame, write_profile
from ._report import AnalysisReport, Change, ClassifiedChange, ColumnComparison, DiffResult
from ._rules import Rule, RuleSet, load_rules
from ._schema import ColumnStats, DatasetSchema

__version__ = _version("datasemver")

__all__ = [
    "AnalysisReport",
    "Change",
    "ChangeType",
    "ClassifiedChange",
    "ColumnComparison",
    "ColumnStats",
    "ColumnStatus",
    "DatasemverError",
    "DatasetSchema",
    "DiffResult",
    "ProfileError",
    "Rule",
    "RuleError",
    "RuleSet",
    "Severity",
    "__version__",
    "analyze",
    "analyze_schemas",
    "assert_compatible",
    "compare_rows",
    "load_rules",
    "load_schema",
    "read_profile",
    "schema_from_frame",
    "write_profile",
]
