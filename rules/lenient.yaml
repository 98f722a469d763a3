# For data that is still taking shape: only an incompatible type, or the loss of half the rows,
# is major.
major:
  - type_changed_incompatible
  - row_count_decrease_greater_than: {threshold: 50, beyond_chance: true}
  - rows_removed_greater_than: {threshold: 50, beyond_chance: true}

minor:
  - column_removed
  - column_renamed
  - column_added
  - columns_swapped
  - format_changed
  - values_rescaled
  - outliers_introduced
  - uniqueness_lost
  - added_rows_differ
  - rows_duplicated
  - values_misjoined
  - labels_recoded
  - history_lost
  - series_lost
  - column_emptied
  - window_moved
  - precision_lost
  - distribution_shift
  - category_balance_shift
  - row_count_increased
  - row_count_decreased
  - period_extended
  - new_category_added
  - category_removed
  - nulls_introduced
  - nullability_relaxed
  - rows_modified
  - rows_replaced
  - required_column_added
  - guarantee_withdrawn

patch:
  - cardinality_changed
  - nulls_fixed
  - rows_cleaned
  - values_changed
  - minor_stat_change
  - type_changed_compatible
  - columns_reordered
  - guarantee_added

# A season, a trend or a window that moves on is no change of meaning.
ignore:
  - explained_by_update
