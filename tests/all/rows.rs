use std::collections::BTreeMap;

use datasemver::{Options, Report, RowFilter, RowKind, Tolerance, analyze};
use proptest::prelude::*;

use crate::support::{Folder, fixture, keyed, kinds, seeded};

const KINDS: [RowKind; 3] = [RowKind::Changed, RowKind::Removed, RowKind::Added];

/// Equal, changed, removed and added.
fn counts(report: &Report) -> [u64; 4] {
    let rows = report.rows().unwrap();
    let [changed, removed, added] = KINDS.map(|kind| rows.count(RowFilter::Kind(kind)));
    [rows.equal(), changed, removed, added]
}

type Row = [Option<i8>; 4];

/// The counts, and the mismatches of the last two columns, by the definition and nothing more.
fn naive(old: &[Row], new: &[Row], key: usize, tolerance: u8) -> ([u64; 4], [u64; 2]) {
    let mut groups: BTreeMap<&[Option<i8>], [Vec<Row>; 2]> = BTreeMap::new();
    for (side, rows) in [old, new].into_iter().enumerate() {
        rows.iter().for_each(|row| groups.entry(&row[..key]).or_default()[side].push(*row));
    }
    let ([mut equal, mut changed, mut removed, mut added], mut mismatches) = ([0; 4], [0; 2]);
    for [mut old, mut new] in groups.into_values() {
        old.retain(|row| {
            new.iter().position(|other| other == row).map(|place| (new.remove(place), equal += 1)).is_none()
        });
        old.sort_unstable();
        new.sort_unstable();
        for (old, new) in old.iter().zip(&new) {
            let differs = |column: usize| {
                old[column].zip(new[column]).map_or(old[column] != new[column], |(a, b)| a.abs_diff(b) > tolerance)
            };
            *if (key..4).any(differs) { &mut changed } else { &mut equal } += 1;
            (0..2).for_each(|column| mismatches[column] += u64::from(differs(column + 2)));
        }
        removed += old.len().saturating_sub(new.len()) as u64;
        added += new.len().saturating_sub(old.len()) as u64;
    }
    ([equal, changed, removed, added], mismatches)
}

fn table(rows: &[Row], suffix: &str) -> String {
    let line = |row: &Row| {
        row.map(|cell| cell.map_or(String::new(), |value| format!("{value}{suffix}"))).join(",") + ",same\n"
    };
    format!("a,b,c,d,e\n{}", rows.iter().map(line).collect::<String>())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn matching_agrees_with_a_naive_reference(
        [old, new] in prop::array::uniform2(prop::collection::vec(prop::array::uniform4(prop::option::weighted(0.85, -1..3i8)), 0..40)),
        key in prop::sample::select(vec![1, 2, 4]),
        tolerance in 0..2u8,
        widened: bool,
        excluding: bool,
    ) {
        let mut options = keyed(&["a", "b"][..key % 4]);
        options.rows.full = true;
        options.rows.exclude.extend(excluding.then(|| "e".into()));
        options.rows.tolerances.extend((key < 4).then(|| Tolerance::absolute(&tolerance.to_string()).unwrap()));
        let report = Folder::new().compare(table(&old, ""), table(&new, if widened { ".0" } else { "" }), &options);
        let mismatches = [2, 3].map(|column| report.rows().unwrap().count(RowFilter::Column(column)));
        prop_assert_eq!((counts(&report), mismatches), naive(&old, &new, key, tolerance));
    }
}

#[test]
fn every_page_is_a_slice_of_the_whole() {
    let table = |rows: std::ops::Range<u32>, changed: u32| {
        let line = |n: u32| {
            format!("{n},{},{}{}\n", changed * u32::from(n.is_multiple_of(1000)), "x".repeat(60), changed * (n % 2))
        };
        format!("id,rare,often\n{}", rows.rev().map(line).collect::<String>())
    };
    let report = Folder::new().compare(table(0..9000, 0), table(500..9700, 1), &keyed(&["id"]));
    let rows = report.rows().unwrap();
    let all = rows.page(RowFilter::All, 0, usize::MAX).unwrap();
    assert_eq!((all.len(), counts(&report)), (5458, [4242, 4258, 500, 700]));
    assert!(
        all.iter()
            .map(|row| row.old.first().or(row.new.first()).unwrap().as_ref().unwrap().parse::<u32>().unwrap())
            .is_sorted()
    );
    for filter in KINDS.map(RowFilter::Kind).into_iter().chain([RowFilter::Column(1), RowFilter::Column(2)]) {
        let passes = |row: &&datasemver::DifferingRow| {
            filter == RowFilter::Kind(row.kind) || row.changed.iter().any(|column| filter == RowFilter::Column(*column))
        };
        for skip in [0, 3, 450, 4240, 9999] {
            let expected: Vec<_> = all.iter().filter(passes).skip(skip).take(400).cloned().collect();
            assert_eq!(rows.page(filter, skip as u64, 400).unwrap(), expected);
        }
    }
}

#[test]
fn one_stray_cell_changes_one_row() {
    let pair = ["old.csv", "new.csv"].map(|name| fixture("findings/type_changed_incompatible").join(name));
    assert_eq!(counts(&analyze(&pair[0], &pair[1], &keyed(&["id"])).unwrap()), [59, 1, 0, 0]);
}

#[test]
fn long_numbers_are_matched_and_shown_to_the_last_digit() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "id,x\n123456789012345678901234567890,0.1000000000000000000001\n123456789012345678901234567891,1\n",
    );
    folder.write(
        "b.csv",
        "id,x\n123456789012345678901234567891,1.0\n123456789012345678901234567890,0.1000000000000000000002\n",
    );
    let report = folder.run("diff a.csv b.csv -k id").ok();
    assert!(report.contains("1 equal, 1 changed") && report.contains("largest difference 1.000e-22"), "{report}");
    assert!(report.contains("123456789012345678901234567890: 0.1000000000000000000001"), "{report}");
}

#[test]
fn the_window_is_inclusive_and_hangs_from_either_side() {
    let mut options = keyed(&["id"]);
    (options.rows.cursor, options.rows.bounded) = (Some("at".into()), Some("6h".parse().unwrap()));
    let old = "id,at,v\n1,2025-01-01 05:59:59,a\n2,2025-01-01 06:00:00,a\n3,,a\n";
    let new = "id,at,v\n1,2025-01-01 05:59:59,b\n2,2025-01-01 06:00:00,b\n3,,b\n4,2025-01-01 12:00:00,b\n";
    assert_eq!(counts(&Folder::new().compare(old, new, &options)), [0, 1, 0, 1]);
}

#[test]
fn column_beats_type_beats_global() {
    let changed = |tolerances: &[&str]| {
        let mut options = keyed(&["id"]);
        options.rows.tolerances = tolerances.iter().map(|text| Tolerance::absolute(text).unwrap()).collect();
        let report = Folder::new().compare(
            "id,n,x,at\n1,5,1.1,2025-01-01 10:00:00\n",
            "id,n,x,at\n1,6,1.2,2025-01-01 10:00:01\n",
            &options,
        );
        report.rows().unwrap().page(RowFilter::All, 0, 1).unwrap().pop().map_or(vec![], |row| row.changed)
    };
    assert_eq!(changed(&["1"]), [3]);
    assert_eq!(changed(&["type:integer=0", "1", "type:timestamp=1"]), [1]);
    assert_eq!(changed(&["x=0.1", "type:decimal=0"]), [1, 3]);
}

#[test]
fn padding_removed_is_cleaning_and_padding_added_is_not() {
    let (padded, clean) = ("id,v\n1,\"a \"\n2,b\n", "id,v\n1,a\n2,b\n");
    assert_eq!(kinds(&Folder::new().compare(padded, clean, &keyed(&["id"]))), ["rows_cleaned"]);
    assert_eq!(kinds(&Folder::new().compare(clean, padded, &keyed(&["id"]))), ["rows_modified"]);
}

#[test]
fn each_export_holds_the_same_rows() {
    let folder = Folder::new();
    folder.write("a.csv", "id,v,n,at,ok,gone\n1,a,-1.5,2025-01-01 10:00:00,true,p\n2,b,2,,false,q\n");
    folder.write(
        "b.csv",
        "id,v,n,at,ok\n1,\"=SUM(1,2)\",-2.5,2025-01-01 10:00:00,true\n3,c,,2025-01-02 00:00:00.25,false\n",
    );
    for name in ["rows.csv", "rows.jsonl", "rows.parquet"] {
        folder.run(&format!("diff a.csv b.csv -k id --rows-output {name}")).ok();
    }
    insta::assert_snapshot!(folder.read("rows.csv") + &folder.read("rows.jsonl"));
    let unguarded = folder.write("plain.csv", folder.read("rows.csv").replace("'=", "="));
    assert_eq!(analyze(unguarded, folder.path("rows.parquet"), &Options::default()).unwrap().identical(), Some(true));
}
