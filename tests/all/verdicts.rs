//! Changes that are easy to judge wrongly, in either direction.

use datasemver::{Options, Report, Severity, Tolerance};

use crate::support::{Folder, keyed, kinds};

fn table(header: &str, rows: u32, row: impl Fn(u32) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, n| text + &row(n) + "\n")
}

/// The same for one `n`, and spread evenly below `limit`.
fn scattered(n: u32, limit: u32) -> u32 {
    fastrand::Rng::with_seed(n.into()).u32(..limit)
}

fn compare(old: String, new: String, options: &Options) -> Report {
    Folder::new().compare(old, new, options)
}

#[track_caller]
fn assert_major(report: &Report, kind: &str) {
    assert!(report.bump() == Some(Severity::Major) && kinds(report).contains(&kind), "{report}");
}

#[test]
fn an_append_is_minor_however_its_periods_are_written() {
    type Period = fn(u32) -> String;
    let periods: [(&str, Period); 6] = [
        ("year", |n| (2022 + n / 150).to_string()),
        ("day", |n| (20_240_101 + n / 300 * 10_000 + n % 300 / 28 * 100 + n % 300 % 28).to_string()),
        ("seconds", |n| format!("{}.5", 1_700_000_000 + n * 3600)),
        ("order_id", |n| (n / 3).to_string()),
        ("month", |n| format!("2024-{:02}", 1 + n / 70)),
        ("quarter", |n| format!("Q{} 2024", 1 + n / 200)),
    ];
    for (name, period) in periods {
        let report = compare(table(name, 300, period), table(name, 800, period), &Options::default());
        assert_eq!(report.bump(), Some(Severity::Minor), "{report}");
    }
}

#[test]
fn appended_rows_in_another_unit_are_no_mere_append() {
    let price = |n| ((10 + scattered(n, 80)) * if n < 600 { 1 } else { 100 }).to_string();
    assert_major(
        &compare(table("price", 600, price), table("price", 800, price), &Options::default()),
        "outliers_introduced",
    );
}

#[test]
fn a_placeholder_is_found_however_near_the_old_range() {
    for (least, spread, placeholder) in [(18, 70, "-1"), (8000, 90_000, "-999"), (8000, 90_000, "0"), (0, 1, "-999")] {
        let value = |n| (least + scattered(n, spread)).to_string();
        let marked = |n| if n % 20 == 0 { placeholder.into() } else { value(n) };
        assert_major(
            &compare(table("x", 2000, value), table("x", 2000, marked), &Options::default()),
            "outliers_introduced",
        );
    }
}

#[test]
fn text_that_was_cut_or_blanked_has_another_format() {
    let name = |n| {
        (0..8 + scattered(n, 12))
            .map(|letter| char::from(b'a' + scattered(n * 31 + letter, 26) as u8))
            .collect::<String>()
    };
    for new in [table("x", 500, |n| name(n).chars().take(12).collect()), table("x", 500, |_| "redacted".into())] {
        assert_major(&compare(table("x", 500, name), new, &Options::default()), "format_changed");
    }
}

#[test]
fn matched_rows_prove_a_break_that_an_append_hides_from_profiles() {
    let row = |n: u32, hours: i64, factor: f64, swapped: bool| {
        let at =
            jiff::Timestamp::from_second(1_700_000_000 + i64::from(scattered(n, 30_000_000)) + hours * 3600).unwrap();
        let [a, b] = if swapped { [n + 5000, n] } else { [n, n + 5000] }.map(|n| format!("w{}", scattered(n, 100_000)));
        format!("{n},{at},{:.2},{a},{b}", f64::from(scattered(n, 9000) + 100) / 100.0 * factor)
    };
    let header = "id,at,price,first,last";
    let report = compare(
        table(header, 500, |n| row(n, 0, 1.0, false)),
        table(header, 540, |n| row(n, 5, 1.09, true)),
        &keyed(&["id"]),
    );
    let entry = report.changelog_entry().unwrap();
    assert!(
        ["moved 5 h later", "multiplied by 1.09", "hold each other's values"].iter().all(|told| entry.contains(told)),
        "{entry}"
    );
}

#[test]
fn tolerated_noise_shifts_no_distribution() {
    let mut options = keyed(&["id"]);
    options.rows.tolerances.push(Tolerance::absolute("0.005").unwrap());
    let prices = |rows, noise| table("id,v", rows, |n| format!("{n},{}.99{noise}", 4 + 5 * scattered(n, 3)));
    assert_eq!(kinds(&compare(prices(500, ""), prices(501, "01"), &options)), ["row_count_increased", "rows_replaced"]);
}

#[test]
fn a_change_outside_the_window_still_needs_a_version() {
    let mut options = keyed(&["id"]);
    (options.rows.cursor, options.rows.bounded) = (Some("id".into()), Some("1".parse().unwrap()));
    assert_eq!(
        kinds(&compare("id,n\n1,a\n2,b\n3,c\n".into(), "id,n\n1,x\n2,b\n3,c\n".into(), &options)),
        ["values_changed"]
    );
}

#[test]
fn a_renamed_key_is_followed_through_an_append() {
    let report =
        compare(table("id", 100, |n| n.to_string()), table("order_id", 110, |n| n.to_string()), &keyed(&["id"]));
    assert_eq!((kinds(&report)[1], report.rows().unwrap().equal()), ("column_renamed", 100));
}

#[test]
fn a_stray_cell_among_decimal_commas_changes_one_row() {
    let report = compare("id;v\n1;1,5\n2;2,5\n3;3,5\n".into(), "id;v\n1;1,5\n2;2,5\n3;oops\n".into(), &keyed(&["id"]));
    assert_eq!(report.rows().unwrap().equal(), 2);
}
