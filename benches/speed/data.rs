//! The datasets of the benchmark. Each row follows from its id, so that files can hold them in any order.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use polars_arrow::array::{Float32Array, Float64Array, Int64Array, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, TimeUnit};

use crate::BenchResult;
use crate::columnar::{Columns, lists, write_parquet};

const NAMES: [&str; 7] = ["id", "customer_id", "amount", "score", "country", "status", "created_at"];
const USUAL_GROUP: usize = 1 << 20;
const VECTOR_LENGTH: usize = 768;
const DOCUMENT_BYTES: usize = 4000;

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

fn row_groups(mut orders: impl Iterator<Item = Order>, group_rows: usize) -> impl Iterator<Item = Columns> {
    let time = ArrowDataType::Timestamp(TimeUnit::Millisecond, None);
    std::iter::from_fn(move || {
        let group: Vec<_> = orders.by_ref().take(group_rows).collect();
        let arrays = [
            Int64Array::from_values(group.iter().map(|order| order.id)).boxed(),
            Int64Array::from_values(group.iter().map(|order| order.customer)).boxed(),
            Float64Array::from_values(group.iter().map(|order| order.amount)).boxed(),
            Float64Array::from_values(group.iter().map(|order| order.score)).boxed(),
            Utf8ViewArray::from_slice_values(group.iter().map(|order| order.country).collect::<Vec<_>>()).boxed(),
            Utf8ViewArray::from_slice_values(group.iter().map(|order| order.status).collect::<Vec<_>>()).boxed(),
            Int64Array::from_values(group.iter().map(|order| order.second * 1000)).to(time.clone()).boxed(),
        ];
        if group.is_empty() { None } else { Some(NAMES.into_iter().zip(arrays).collect()) }
    })
}

fn with_added_column(mut group: Columns) -> Columns {
    let rows = group[0].1.len() as i64;
    group.push(("quantity", Int64Array::from_values((0..rows).map(|row| 1 + row % 9)).boxed()));
    group
}

fn vectors(rows: usize) -> BenchResult<Columns> {
    let mut random = fastrand::Rng::with_seed(1);
    let numbers = Float32Array::from_values((0..rows * VECTOR_LENGTH).map(|_| random.f32() - 0.5));
    let vectors = lists(std::iter::repeat_n(VECTOR_LENGTH, rows), numbers.boxed())?;
    Ok(vec![("id", Int64Array::from_values(0..rows as i64).boxed()), ("embedding", vectors)])
}

fn documents(rows: usize) -> Columns {
    let mut random = fastrand::Rng::with_seed(1);
    let texts: Vec<String> = (0..rows).map(|_| (0..DOCUMENT_BYTES).map(|_| random.lowercase()).collect()).collect();
    vec![
        ("id", Int64Array::from_values(0..rows as i64).boxed()),
        ("text", Utf8ViewArray::from_slice_values(texts).boxed()),
    ]
}

fn text(out: &mut dyn Write, name: &str, rows: u64) -> BenchResult<()> {
    match name {
        "wide.csv" => writeln!(out, "{}", (0..1000).map(|column| format!("c{column}")).collect::<Vec<_>>().join(","))?,
        "strings.csv" | "quoted.csv" => writeln!(out, "id,text")?,
        "old.jsonl" => {}
        _ => writeln!(out, "{}", NAMES.join(","))?,
    }
    let mut random = fastrand::Rng::with_seed(1);
    for Order { id, customer, amount, score, country, status, second } in orders(rows, name == "new.csv") {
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
        "old.parquet" => write_parquet(path, row_groups(orders(rows, false), USUAL_GROUP)),
        "new.parquet" => write_parquet(path, row_groups(orders(rows, true), USUAL_GROUP)),
        "wider.parquet" => write_parquet(path, row_groups(orders(rows, true), USUAL_GROUP).map(with_added_column)),
        "one-group.parquet" => write_parquet(path, row_groups(orders(rows, false), usize::MAX)),
        "vectors.parquet" => write_parquet(path, [vectors(rows as usize)?]),
        "documents.parquet" => write_parquet(path, [documents(rows as usize)]),
        "old.csv.gz" => text(
            &mut BufWriter::new(flate2::write::GzEncoder::new(File::create(path)?, flate2::Compression::new(3))),
            name,
            rows,
        ),
        _ => text(&mut BufWriter::new(File::create(path)?), name, rows),
    }
}
