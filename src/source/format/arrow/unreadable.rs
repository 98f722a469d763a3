//! Marks a field whose values cannot be read, so that it is set aside and the other columns are still compared.

use std::sync::Arc;

use polars_arrow::datatypes::{ArrowDataType, Field};

/// A key of a field's metadata. Its value is the name of the type.
pub(super) const MARK: &str = "datasemver.unreadable";

pub(in crate::source) fn mark(field: &mut Field, type_name: &str) {
    field.metadata = Some(Arc::new([(MARK.into(), type_name.into())].into()));
}

/// The name of the type, if `field` itself is marked.
pub(super) fn marked(field: &Field) -> Option<&str> {
    Some(field.metadata.as_ref()?.get(MARK)?.as_str())
}

/// As [`marked`], for `field` or any field within it.
pub(super) fn marked_within(field: &Field) -> Option<&str> {
    use ArrowDataType::{FixedSizeList, LargeList, List, Map, Struct};
    marked(field).or_else(|| match field.dtype.to_storage() {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => marked_within(item),
        Struct(children) => children.iter().find_map(marked_within),
        _ => None,
    })
}
