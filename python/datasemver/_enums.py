"""The words of a report: severities, kinds of finding, and what became of a column."""

from enum import Enum


class Severity(str, Enum):
    """A bump. Severities compare by strength, with each other and with their names."""

    PATCH = "patch"
    MINOR = "minor"
    MAJOR = "major"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)

    # All four are needed, since those of `str` would sort by the alphabet.
    def __lt__(self, other: str) -> bool:
        return self.rank < Severity(other).rank

    def __le__(self, other: str) -> bool:
        return self.rank <= Severity(other).rank

    def __gt__(self, other: str) -> bool:
        return self.rank > Severity(other).rank

    def __ge__(self, other: str) -> bool:
        return self.rank >= Severity(other).rank


class ColumnStatus(str, Enum):
    ADDED = "added"
    REMOVED = "removed"
    RENAMED = "renamed"
    MODIFIED = "modified"
    UNCHANGED = "unchanged"
    UNVERIFIED = "unverified"


class ChangeType(str, Enum):
    """A kind of finding. `datasemver explain` describes each."""

    COLUMN_REMOVED = "column_removed"
    COLUMN_ADDED = "column_added"
    COLUMN_RENAMED = "column_renamed"
    COLUMNS_SWAPPED = "columns_swapped"
    COLUMNS_REORDERED = "columns_reordered"
    TYPE_CHANGED_INCOMPATIBLE = "type_changed_incompatible"
    TYPE_CHANGED_COMPATIBLE = "type_changed_compatible"
    NULLABILITY_RELAXED = "nullability_relaxed"
    FORMAT_CHANGED = "format_changed"
    ROW_COUNT_INCREASED = "row_count_increased"
    ROW_COUNT_DECREASED = "row_count_decreased"
    NULLS_INTRODUCED = "nulls_introduced"
    NULLS_FIXED = "nulls_fixed"
    NEW_CATEGORY_ADDED = "new_category_added"
    CATEGORY_REMOVED = "category_removed"
    CATEGORY_BALANCE_SHIFT = "category_balance_shift"
    DISTRIBUTION_SHIFT = "distribution_shift"
    VALUES_RESCALED = "values_rescaled"
    OUTLIERS_INTRODUCED = "outliers_introduced"
    PERIOD_EXTENDED = "period_extended"
    MINOR_STAT_CHANGE = "minor_stat_change"
    CARDINALITY_CHANGED = "cardinality_changed"
    UNIQUENESS_LOST = "uniqueness_lost"
    VALUES_CHANGED = "values_changed"
    ROWS_MODIFIED = "rows_modified"
    ROWS_REPLACED = "rows_replaced"
    ROWS_CLEANED = "rows_cleaned"
    LAYOUT_CHANGED = "layout_changed"
    REQUIRED_COLUMN_ADDED = "required_column_added"
    GUARANTEE_WITHDRAWN = "guarantee_withdrawn"
    GUARANTEE_ADDED = "guarantee_added"
    ADDED_ROWS_DIFFER = "added_rows_differ"
    ROWS_DUPLICATED = "rows_duplicated"
    VALUES_MISJOINED = "values_misjoined"
    LABELS_RECODED = "labels_recoded"
    HISTORY_LOST = "history_lost"
    SERIES_LOST = "series_lost"
    COLUMN_EMPTIED = "column_emptied"
    WINDOW_MOVED = "window_moved"
    PRECISION_LOST = "precision_lost"
