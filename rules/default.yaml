# Major: something that consumers depend on is gone, or means something else now.
major:
  - column_removed
  - column_renamed
  - columns_swapped
  - type_changed_incompatible
  - format_changed
  - values_rescaled
  - outliers_introduced
  - uniqueness_lost
  - distribution_shift
  - psi_greater_than: 0.25
  - row_count_decrease_greater_than: 20
  - rows_removed_greater_than: 20
  - null_ratio_increase_greater_than: 10

# Minor: there is more than there was, and nothing that was there has moved.
minor:
  - column_added
  - row_count_increased
  - row_count_decreased
  - period_extended
  - new_category_added
  - category_removed
  - category_balance_shift
  - cardinality_changed
  - nulls_introduced
  - nullability_relaxed
  - rows_modified
  - rows_replaced

# Patch: the data says what it said before, with fewer gaps or less noise.
patch:
  - nulls_fixed
  - rows_cleaned
  - values_changed
  - minor_stat_change
  - type_changed_compatible
  - columns_reordered
