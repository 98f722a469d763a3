//! One table, written in every format.

use std::fs::File;
use std::path::Path;

use polars_arrow::array::{Array, BooleanArray, Float64Array, Int32Array, Int64Array, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_arrow::io::ipc;
use polars_arrow::record_batch::RecordBatchT;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, StatisticsOptions, Version, WriteOptions, row_group_iter,
};
use proptest::prelude::*;

#[derive(Debug, Clone)]
pub struct Order {
    pub id: i64,
    pub cents: Option<i32>,
    pub note: Option<String>,
    pub gift: bool,
    /// Since 1970.
    pub day: i32,
}

const NAMES: [&str; 5] = ["id", "amount", "note", "gift", "day"];

pub fn sample() -> Vec<Order> {
    let notes = ["plain", "a, \"quoted\" one", "two\nlines", "Zoë 東京", "it's"];
    let order = |n: i32| Order {
        id: n.into(),
        cents: (n % 7 != 0).then_some(n * 1237 - 9000),
        note: (n % 6 != 0).then(|| notes[n as usize % 5].into()),
        gift: n % 3 == 0,
        day: 20_000 + n * 3,
    };
    (1..=50).map(order).collect()
}

pub fn any_orders() -> impl Strategy<Value = Vec<Order>> {
    let note = prop::option::of("[a-cé][a-c ,;\"\n]{0,6}z");
    let order = (-50..50i64, prop::option::of(-99_999..99_999), note, any::<bool>(), 0..30_000);
    prop::collection::vec(order.prop_map(|(id, cents, note, gift, day)| Order { id, cents, note, gift, day }), 1..40)
}

impl Order {
    fn amount(&self) -> Option<f64> {
        self.cents.map(|cents| f64::from(cents) / 100.0)
    }

    fn date(&self) -> jiff::civil::Date {
        jiff::civil::date(1970, 1, 1) + jiff::Span::new().days(self.day)
    }

    fn cells(&self, null: &str, quote: &str, date_quote: &str) -> String {
        let amount = self.amount().map_or(null.into(), |amount| format!("{amount:.2}"));
        let note = self
            .note
            .as_ref()
            .map_or(null.into(), |note| format!("{quote}{}{quote}", note.replace(quote, &quote.repeat(2))));
        format!("{},{amount},{note},{},{date_quote}{}{date_quote}", self.id, self.gift, self.date())
    }
}

pub fn csv(orders: &[Order]) -> String {
    [NAMES.join(",")]
        .into_iter()
        .chain(orders.iter().map(|order| order.cells("", "\"", "")))
        .map(|line| line + "\n")
        .collect()
}

pub fn json_lines(orders: &[Order]) -> String {
    let object = |order: &Order| serde_json::json!({"id": order.id, "amount": order.amount(), "note": order.note, "gift": order.gift, "day": order.date().to_string()});
    orders.iter().map(|order| format!("{}\n", object(order))).collect()
}

pub fn sql(table: &str, orders: &[Order]) -> String {
    let rows: Vec<_> = orders.iter().map(|order| format!("({})", order.cells("NULL", "'", "'"))).collect();
    let columns = "id BIGINT, amount DOUBLE PRECISION, note TEXT, gift BOOLEAN, day DATE";
    format!(
        "DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns}); INSERT INTO {table} VALUES {}",
        rows.join(",")
    )
}

fn batch(orders: &[Order]) -> (ArrowSchema, RecordBatchT<Box<dyn Array>>) {
    let arrays = vec![
        orders.iter().map(|order| Some(order.id)).collect::<Int64Array>().boxed(),
        orders.iter().map(Order::amount).collect::<Float64Array>().boxed(),
        Utf8ViewArray::from_slice(orders.iter().map(|order| order.note.as_deref()).collect::<Vec<_>>()).boxed(),
        orders.iter().map(|order| Some(order.gift)).collect::<BooleanArray>().boxed(),
        orders.iter().map(|order| Some(order.day)).collect::<Int32Array>().to(ArrowDataType::Date32).boxed(),
    ];
    let schema: ArrowSchema = NAMES
        .iter()
        .zip(&arrays)
        .map(|(name, array)| Field::new((*name).into(), array.dtype().clone(), true))
        .collect();
    (schema.clone(), RecordBatchT::new(orders.len(), schema.into(), arrays))
}

pub fn parquet(path: &Path, orders: &[Order]) {
    let options = WriteOptions {
        statistics: StatisticsOptions::default(),
        version: Version::V2,
        compression: CompressionOptions::Snappy,
        data_page_size: None,
    };
    let mut file = FileWriter::try_new(File::create(path).unwrap(), batch(orders).0, options).unwrap();
    for group in orders.chunks(16) {
        let pages = row_group_iter(
            batch(group).1,
            vec![vec![Encoding::Plain]; NAMES.len()].into(),
            file.parquet_schema().fields().to_vec(),
            options,
        );
        file.write(group.len() as u64, pages).unwrap();
    }
    file.end(None).unwrap();
}

pub fn feather(path: &Path, orders: &[Order]) {
    let (schema, batch) = batch(orders);
    let mut file = ipc::write::FileWriter::try_new(
        File::create(path).unwrap(),
        schema.into(),
        None,
        ipc::write::WriteOptions::default(),
    )
    .unwrap();
    file.write(&batch, None).unwrap();
    file.finish().unwrap();
}

/// The sheet `Orders`, under a title, after an empty one.
pub fn xlsx(path: &Path, orders: &[Order]) {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Exported for review").unwrap();
    let sheet = book.add_worksheet().set_name("Orders").unwrap();
    sheet.write(0, 0, "All orders").unwrap().write_row(2, 0, NAMES).unwrap();
    let date = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy");
    for (row, order) in (3..).zip(orders) {
        sheet
            .write(row, 0, order.id)
            .unwrap()
            .write(row, 1, order.amount())
            .unwrap()
            .write(row, 2, order.note.as_deref())
            .unwrap();
        sheet.write(row, 3, order.gift).unwrap().write_with_format(row, 4, order.day + 25_569, &date).unwrap();
    }
    book.save(path).unwrap();
}

/// Every file format, as sources.
pub fn every_format(folder: &crate::support::Folder, orders: &[Order]) -> Vec<String> {
    let lines = json_lines(orders);
    folder.write("a.csv", csv(orders));
    folder.write("a.csv.zst", zstd::encode_all(csv(orders).as_bytes(), 1).unwrap());
    folder.write("a.json", format!("[{}]", lines.trim_end().replace('\n', ",")));
    folder.write("a.jsonl", lines);
    parquet(&folder.path("a.parquet"), orders);
    feather(&folder.path("a.feather"), orders);
    xlsx(&folder.path("a.xlsx"), orders);
    rusqlite::Connection::open(folder.path("a.db")).unwrap().execute_batch(&sql("orders", orders)).unwrap();
    let files = ["a.csv", "a.csv.zst", "a.json", "a.jsonl", "a.parquet", "a.feather", "a.xlsx#Orders"]
        .map(|name| folder.path(name).display().to_string());
    files.into_iter().chain([format!("sqlite:///{}#orders", folder.path("a.db").display())]).collect()
}
