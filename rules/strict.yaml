# For consumers that read by position and tolerate nothing: every loss, type change, reordering
# and change of layout is major. It does not extend the default, which would excuse what an update
# explains.
major:
  - column_removed
  - column_renamed
  - columns_swapped
  - type_changed_incompatible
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
  - required_column_added
  - guarantee_withdrawn
  - distribution_shift
  - psi_greater_than: 0.25
  - rows_removed_greater_than: 0
  - row_count_decreased
  - nulls_introduced
  - nullability_relaxed
  - category_removed
  - type_changed_compatible
  - columns_reordered
  - layout_changed

minor:
  - column_added
  - row_count_increased
  - period_extended
  - window_moved
  - precision_lost
  - new_category_added
  - category_balance_shift
  - cardinality_changed
  - rows_modified
  - rows_replaced
  - guarantee_added

patch:
  - nulls_fixed
  - rows_cleaned
  - values_changed
  - minor_stat_change
