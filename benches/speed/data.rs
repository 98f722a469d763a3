//! The datasets of the benchmark. Each row follows from its id, so that files can hold them in any order.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use polars_arrow::array::{Float64Array, Int64Array, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, TimeUnit};
use polars_arrow::record_batch::RecordBatchT;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, StatisticsOptions, Version, WriteOptions, row_group_iter,
};

use crate::BenchResult;

const NAMES: [&str; 7] = ["id", "customer_id", "amount", "score", "country", "status", "created_at"];
const USUAL_GROUP: usize = 1 << 20;

struct Order {
    id: i64,
    customer: i64,
    amount: f64,
    score: f64,
    country: &'static str,
    status: &'static str,
    second: i64,
}

/// The new version has the same rows, shuffled, and another amount in 1 of 100.
fn orders(rows: u64, is_new: bool) -> impl Iterator<Item = Order> {
    const PRIME: u64 = 2_147_483_647;
    (0..rows).map(move |place| {
        let id = if is_new { place * PRIME % rows } else { place };
        let mut random = fastrand::Rng::with_seed(id);
        let mut normal = || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
        let cents = ((3.5 + normal()).exp() * 100.0).round();
        let score = normal();
        Order {
            id: id as i64,
            customer: random.i64(0..=rows as i64 / 8),
            amount: (cents + f64::from(is_new && id % 100 == 0)) / 100.0,
            score,
            country: ["DE", "FR", "NL", "PL", "SE", "ES", "IT", "PT"][random.usize(..8).min(random.usize(..8))],
            status: ["paid", "paid", "paid", "pending", "refunded"][random.usize(..5)],
            second: random.i64(1_577_836_800..1_735_689_600),
        }
    })
}

fn parquet(path: &Path, orders: impl Iterator<Item = Order>, group_rows: usize) -> BenchResult<()> {
    let time = ArrowDataType::Timestamp(TimeUnit::Millisecond, None);
    let [int, float, text] = [ArrowDataType::Int64, ArrowDataType::Float64, ArrowDataType::Utf8View];
    let types = [&int, &int, &float, &float, &text, &text, &time];
    let schema: ArrowSchema =
        NAMES.iter().zip(types).map(|(name, dtype)| Field::new((*name).into(), dtype.clone(), true)).collect();
    let encodings = types.map(|dtype| vec![if *dtype == text { Encoding::RleDictionary } else { Encoding::Plain }]);
    let options = WriteOptions {
        statistics: StatisticsOptions::default(),
        version: Version::V1,
        compression: CompressionOptions::Snappy,
        data_page_size: None,
    };
    let (mut file, mut orders) =
        (FileWriter::try_new(File::create(path)?, schema.clone(), options)?, orders.peekable());
    while orders.peek().is_some() {
        let group: Vec<_> = orders.by_ref().take(group_rows).collect();
        let arrays = vec![
            Int64Array::from_values(group.iter().map(|order| order.id)).boxed(),
            Int64Array::from_values(group.iter().map(|order| order.customer)).boxed(),
            Float64Array::from_values(group.iter().map(|order| order.amount)).boxed(),
            Float64Array::from_values(group.iter().map(|order| order.score)).boxed(),
            Utf8ViewArray::from_slice_values(group.iter().map(|order| order.country).collect::<Vec<_>>()).boxed(),
            Utf8ViewArray::from_slice_values(group.iter().map(|order| order.status).collect::<Vec<_>>()).boxed(),
            Int64Array::from_values(group.iter().map(|order| order.second * 1000)).to(time.clone()).boxed(),
        ];
        let batch = RecordBatchT::try_new(group.len(), schema.clone().into(), arrays)?;
        file.write(
            group.len() as u64,
            row_group_iter(batch, encodings.to_vec().into(), file.parquet_schema().fields().to_vec(), options),
        )?;
    }
    file.end(None)?;
    Ok(())
}

fn text(out: &mut dyn Write, name: &str, rows: u64) -> BenchResult<()> {
    match name {
        "wide.csv" => writeln!(out, "{}", (0..1000).map(|column| format!("c{column}")).collect::<Vec<_>>().join(","))?,
        "strings.csv" | "quoted.csv" => writeln!(out, "id,text")?,
        "old.jsonl" => {}
        _ => writeln!(out, "{}", NAMES.join(","))?,
    }
    let mut random = fastrand::Rng::with_seed(1);
    for Order { id, customer, amount, score, country, status, second } in orders(rows, false) {
        let time = jiff::Timestamp::from_second(second)?.strftime("%F %T");
        match name {
            "wide.csv" => writeln!(
                out,
                "{}",
                (0..1000)
                    .map(|_| (f64::from(random.u32(..1_000_000)) / 100.0).to_string())
                    .collect::<Vec<_>>()
                    .join(",")
            ),
            "strings.csv" => writeln!(
                out,
                "{id},https://example.com/{status}/{:x}/{:x}?page={:x}",
                random.u128(..),
                random.u128(..),
                random.u64(..)
            ),
            "quoted.csv" => writeln!(out, "{id},\"Order {id}, \"\"{status}\"\"\nfrom {country}, for {amount}\""),
            "old.jsonl" => writeln!(
                out,
                r#"{{"id":{id},"customer_id":{customer},"amount":{amount},"score":{score},"country":"{country}","status":"{status}","created_at":"{time}"}}"#
            ),
            _ => writeln!(out, "{id},{customer},{amount},{score},{country},{status},{time}"),
        }?;
    }
    Ok(())
}

/// The name says which dataset, and in what format.
pub fn write(path: &Path, name: &str, rows: u64) -> BenchResult<()> {
    match name {
        "old.parquet" | "new.parquet" => parquet(path, orders(rows, name == "new.parquet"), USUAL_GROUP),
        "one-group.parquet" => parquet(path, orders(rows, false), usize::MAX),
        "old.csv.gz" => text(
            &mut BufWriter::new(flate2::write::GzEncoder::new(File::create(path)?, flate2::Compression::new(3))),
            name,
            rows,
        ),
        _ => text(&mut BufWriter::new(File::create(path)?), name, rows),
    }
}
