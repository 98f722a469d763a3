# For consumers that read by position and tolerate nothing: every loss, type change, reordering
# and change of layout is major.
extends: default
major:
  - row_count_decreased
  - rows_removed_greater_than: 0
  - nulls_introduced
  - nullability_relaxed
  - category_removed
  - type_changed_compatible
  - columns_reordered
  - layout_changed
