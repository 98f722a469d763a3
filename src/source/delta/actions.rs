//! Actions of a Delta log, in the form through which the kernel reads them. Each is a JSON object.

use std::ops::Range;

use delta_kernel::engine_data::{ListItem, MapItem, StringArrayAccessor};
use delta_kernel::expressions::{ArrayData, ColumnName};
use delta_kernel::schema::SchemaRef;
use delta_kernel::{EngineData, GetData, KernelError, KernelResult, RowVisitor};
use serde_json::Value;

pub(super) struct Actions(pub Vec<Value>);

/// Null where the row lacks it.
pub(super) fn field<'a>(row: &'a Value, name: &ColumnName) -> &'a Value {
    name.path().iter().fold(row, |value, step| &value[step])
}

pub(super) fn only_reads<T>() -> KernelResult<T> {
    Err(KernelError::unsupported("an operation beyond planning a read"))
}

impl EngineData for Actions {
    fn visit_rows(&self, names: &[ColumnName], visitor: &mut dyn RowVisitor) -> KernelResult<()> {
        let columns: Vec<_> = names.iter().map(|name| Column::of(self.0.iter().map(|row| field(row, name)))).collect();
        let getters: Vec<_> = columns.iter().map(|column| column as &dyn GetData<'_>).collect();
        visitor.visit(self.0.len(), &getters)
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn append_columns(&self, _schema: SchemaRef, _columns: Vec<ArrayData>) -> KernelResult<Box<dyn EngineData>> {
        only_reads()
    }

    fn apply_selection_vector(mut self: Box<Self>, is_selected: Vec<bool>) -> KernelResult<Box<dyn EngineData>> {
        let mut is_selected = is_selected.into_iter();
        self.0.retain(|_| is_selected.next().unwrap_or(true));
        Ok(self)
    }

    fn has_field(&self, name: &ColumnName) -> bool {
        self.0.iter().any(|row| !field(row, name).is_null())
    }
}

/// One field of every row.
#[derive(Default)]
struct Column<'a> {
    values: Vec<&'a Value>,
    /// For each row, where its list's items or its map's entries are among those of all.
    spans: Vec<Range<usize>>,
    keys: Strings<'a>,
    items: Strings<'a>,
}

impl<'a> Column<'a> {
    fn of(values: impl Iterator<Item = &'a Value>) -> Self {
        let mut column = Self::default();
        for value in values {
            let start = column.items.0.len();
            for (key, item) in value.as_object().into_iter().flatten() {
                column.keys.0.push(Some(key));
                column.items.0.push(item.as_str());
            }
            for item in value.as_array().into_iter().flatten() {
                column.keys.0.push(None);
                column.items.0.push(item.as_str());
            }
            column.values.push(value);
            column.spans.push(start..column.items.0.len());
        }
        column
    }

    fn read<T>(&self, row: usize, name: &str, convert: impl FnOnce(&'a Value) -> Option<T>) -> KernelResult<Option<T>> {
        match self.values[row] {
            Value::Null => Ok(None),
            value => convert(value).map(Some).ok_or_else(|| KernelError::unexpected_column_type(name)),
        }
    }
}

impl<'a> GetData<'a> for Column<'_> {
    fn get_bool(&'a self, row: usize, name: &str) -> KernelResult<Option<bool>> {
        self.read(row, name, Value::as_bool)
    }

    fn get_int(&'a self, row: usize, name: &str) -> KernelResult<Option<i32>> {
        self.read(row, name, |value| value.as_i64()?.try_into().ok())
    }

    fn get_long(&'a self, row: usize, name: &str) -> KernelResult<Option<i64>> {
        self.read(row, name, Value::as_i64)
    }

    fn get_str(&'a self, row: usize, name: &str) -> KernelResult<Option<&'a str>> {
        self.read(row, name, Value::as_str)
    }

    fn get_list(&'a self, row: usize, name: &str) -> KernelResult<Option<ListItem<'a>>> {
        self.read(row, name, |value| value.is_array().then(|| ListItem::new(&self.items, self.spans[row].clone())))
    }

    fn get_map(&'a self, row: usize, name: &str) -> KernelResult<Option<MapItem<'a>>> {
        let entries = || MapItem::new(&self.keys, &self.items, self.spans[row].clone());
        self.read(row, name, |value| value.is_object().then(entries))
    }
}

#[derive(Default)]
struct Strings<'a>(Vec<Option<&'a str>>);

impl StringArrayAccessor for Strings<'_> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn value(&self, index: usize) -> &str {
        self.0[index].unwrap_or_default()
    }

    fn is_valid(&self, index: usize) -> bool {
        self.0[index].is_some()
    }
}
