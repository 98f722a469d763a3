//! Only a unit test can choose where batches are cut, and how soon rows spill.

use std::fmt::Write;

use proptest::prelude::*;

use super::*;

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn batch_size_and_spilling_change_no_byte(
        tables in prop::array::uniform2(prop::collection::vec((0..30u8, "|NA|[0-9]{1,3}(\\.[0-9]{1,20})?", "[ab,\n]{0,3}|0?7|true"), 0..60)),
        batch_bytes in 1..200usize,
        as_json: bool,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = [0, 1].map(|side| {
            let mut text = String::from(if as_json { "{\"id\":0}\n" } else { "id,x,label\n" });
            for (id, x, label) in &tables[side] {
                if as_json { writeln!(text, "{{\"id\":{id},\"x\":{x:?},\"label\":{label:?}}}") } else { writeln!(text, "{id},{x},\"{label}\"") }.unwrap();
            }
            let path = folder.path().join(format!("{side}.{}", if as_json { "jsonl" } else { "csv" }));
            std::fs::write(&path, text).map(|()| path).unwrap()
        });
        let [whole, cut] = [None, Some(batch_bytes)].map(|batch_bytes| {
            let mut options = Options::default();
            (options.read.batch_bytes, options.rows.key) = (batch_bytes, vec!["id".into()]);
            if let Some(bytes) = batch_bytes {
                options.rows.spill.run_bytes = bytes;
                options.rows.spill.index_bytes_per_column = 1;
            }
            let report = analyze(&old, &new, &options).unwrap();
            let page = report.rows().unwrap().page(crate::RowFilter::All, 7, 20).unwrap();
            (report.to_json(), page, profile(&new, &options).unwrap().to_json())
        });
        prop_assert_eq!(whole, cut);
    }
}

/// The profile of a file when it is cut into batches of that size. For Parquet, the size is in rows.
fn profile_in_batches(path: &std::path::Path, batch_bytes: Option<usize>) -> String {
    let mut options = Options::default();
    options.read.batch_bytes = batch_bytes;
    profile(path, &options).unwrap().to_json()
}

#[test]
fn nested_columns_are_read_alike_wherever_a_row_group_is_cut() {
    for path in ["fixtures/typed/nested1.parquet", "fixtures/typed/nested2.parquet"] {
        let whole = profile_in_batches(path.as_ref(), None);
        for rows in [1, 2, 3, 7, 16, 39] {
            assert_eq!(profile_in_batches(path.as_ref(), Some(rows)), whole, "{path} in batches of {rows}");
        }
    }
}

#[test]
fn a_rare_key_is_read_as_a_common_one_is() {
    let values =
        ["7", "0.1234567890123456789012", "\"2026-01-31\"", "\"\"", "\"NA\"", "true", "null", "[1,2]", "\"a\""];
    let mut text = String::new();
    for row in 0..300 {
        let value = values[row % values.len()];
        writeln!(text, "{{\"id\":{row},\"same{}\":{value},\"mixed{}\":{value}}}", row % 27, row % 20).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sparse.jsonl");
    std::fs::write(&path, text).unwrap();
    // No key is rare in a batch of one row.
    assert_eq!(profile_in_batches(&path, None), profile_in_batches(&path, Some(1)));
}

#[test]
fn cancelled_work_ends_with_that_error() {
    let options = Options::default();
    options.read.progress.cancel();
    let outcome = analyze("fixtures/orders/v1.csv", "fixtures/orders/v2.csv", &options);
    assert_eq!(outcome.unwrap_err().kind(), crate::ErrorKind::Cancelled);
}
