//! Rows are aligned unasked, and the kept, added and removed ones are each judged by what is normal for them.

use datasemver::{ChangeKind as Kind, Options, Report, Rules, Severity, UpdateKind};
use fastrand::Rng;

use crate::support::{Folder, keyed, kinds};

#[derive(Clone)]
struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    fn new(header: &str, rows: impl IntoIterator<Item = String>) -> Self {
        let cells = |line: &str| line.split(',').map(String::from).collect();
        Self { header: cells(header), rows: rows.into_iter().map(|row| cells(&row)).collect() }
    }

    fn place(&self, column: &str) -> usize {
        self.header.iter().position(|name| name == column).unwrap()
    }

    fn take(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self { header: self.header.clone(), rows: rows.into_iter().map(|row| self.rows[row].clone()).collect() }
    }

    fn keep(&self, column: &str, test: impl Fn(&str) -> bool) -> Self {
        self.take((0..self.rows.len()).filter(|row| test(&self.rows[*row][self.place(column)])))
    }

    /// From that row on.
    fn edit(&self, column: &str, from: usize, mut how: impl FnMut(&str) -> String) -> Self {
        let (mut table, place) = (self.clone(), self.place(column));
        for row in &mut table.rows[from..] {
            row[place] = how(&row[place]);
        }
        table
    }

    fn scale(&self, column: &str, from: usize, factor: f64) -> Self {
        self.edit(column, from, |cell| format!("{:.2}", cell.parse::<f64>().unwrap() * factor))
    }

    fn shuffle(&self, column: &str) -> Self {
        let mut cells: Vec<_> = self.rows.iter().map(|row| row[self.place(column)].clone()).collect();
        Rng::with_seed(9).shuffle(&mut cells);
        self.edit(column, 0, |_| cells.pop().unwrap())
    }

    fn rename(&self, old: &str, new: &str) -> Self {
        let mut table = self.clone();
        table.header[self.place(old)] = new.into();
        table
    }

    fn without(&self, column: &str) -> Self {
        let (mut table, place) = (self.clone(), self.place(column));
        for row in table.rows.iter_mut().chain([&mut table.header]) {
            row.remove(place);
        }
        table
    }

    fn csv(&self) -> String {
        [&self.header].into_iter().chain(&self.rows).map(|row| row.join(",") + "\n").collect()
    }
}

fn day(number: usize) -> String {
    (jiff::civil::date(2025, 1, 1) + jiff::Span::new().days(number as i64)).to_string()
}

const PER_DAY: usize = 20;
/// The rows of 40 days, of sales or of the panel.
const OLD: usize = 40 * PER_DAY;

fn sales(days: usize) -> Table {
    let mut random = Rng::with_seed(1);
    let row = |row: usize| {
        let amount = (3.0 + random.f64() + random.f64()).exp();
        let status = ["paid", "paid", "pending", "refunded"][random.usize(..4)];
        let country = ["DE", "FR", "JP", "US"][random.usize(..4)];
        format!("{},{},{amount:.2},{status},{country},555-{}", 5001 + row, day(row / PER_DAY), random.u32(1000..9999))
    };
    Table::new("order_id,day,amount,status,country,phone", (0..days * PER_DAY).map(row))
}

/// Series of very different sizes, each with a level and a running total.
fn panel(days: usize) -> Table {
    let mut random = Rng::with_seed(2);
    let row = |row: usize| {
        let (date, series) = (row / PER_DAY, row % PER_DAY);
        let size = 1.6f64.powi(series as i32);
        let level = size * (50.0 + random.f64());
        format!(
            "{},region {},{level:.2},{:.0}",
            day(date),
            char::from(b'a' + series as u8),
            size * ((date + 1) * (date + 9)) as f64
        )
    };
    Table::new("day,region,level,total", (0..days * PER_DAY).map(row))
}

/// Stations whose two readings both rise with `warmth`.
fn readings(warmth: f64) -> Table {
    let (mut stations, mut weather) = (Rng::with_seed(3), Rng::with_seed(warmth.to_bits()));
    let row = |station: usize| {
        let [air, water] = [0; 2].map(|_| 10.0 + 8.0 * stations.f64() + warmth + weather.f64());
        format!("station {station},{air:.2},{water:.2}")
    };
    Table::new("station,air,water", (0..200).map(row))
}

fn compare_with(old: &Table, new: &Table, options: &Options) -> Report {
    Folder::new().compare(old.csv(), new.csv(), options)
}

fn compare(old: &Table, new: &Table) -> Report {
    compare_with(old, new, &Options::default())
}

fn declared(kind: UpdateKind) -> Options {
    let mut options = Options::default();
    options.update = Some(kind);
    options
}

fn majors(report: &Report) -> Vec<(Kind, &str)> {
    let majors = report.findings().iter().filter(|finding| finding.severity() == Some(Severity::Major));
    majors.map(|finding| (finding.change().kind(), finding.change().column().unwrap_or_default())).collect()
}

#[track_caller]
fn assert_routine(report: &Report, kind: UpdateKind, bump: Severity) {
    assert_eq!((report.update().unwrap().kind(), report.bump()), (kind, Some(bump)), "{report}");
}

#[track_caller]
fn assert_major(report: &Report, kind: Kind, column: &str) {
    assert!(majors(report).contains(&(kind, column)), "no {kind} on {column:?} in {report}");
}

fn details(report: &Report, kind: Kind) -> serde_json::Value {
    let finding = report.findings().iter().find(|finding| finding.change().kind() == kind);
    serde_json::to_value(finding.unwrap_or_else(|| panic!("no {kind} in {report}")).change()).unwrap()["details"].take()
}

#[test]
fn an_append_has_its_key_and_its_counts() {
    let new = sales(41).edit("amount", OLD - 3, |_| "45.5".into());
    let new = Table { rows: [&new.rows[..OLD], &sales(41).rows[OLD..]].concat(), ..new };
    let report = compare(&sales(40), &new);
    assert_routine(&report, UpdateKind::Append, Severity::Minor);
    let update = report.update().unwrap();
    assert_eq!(
        (update.key(), update.key_inferred(), update.period_column()),
        (&["order_id".to_owned()][..], true, Some("day"))
    );
    assert_eq!([update.kept(), update.revised(), update.added(), update.removed()], [800, 3, 20, 0].map(Some));
    assert!(kinds(&report).contains(&"values_changed") && !kinds(&report).contains(&"rows_modified"));
    assert!(report.rows().is_none());
}

#[test]
fn the_order_of_the_rows_changes_no_finding() {
    let new = panel(41).scale("level", OLD, 10.0);
    let backwards = |table: &Table| table.take((0..table.rows.len()).rev());
    assert_eq!(compare(&panel(40), &new).findings(), compare(&backwards(&panel(40)), &backwards(&new)).findings());
}

#[test]
fn running_totals_grow_and_rules_that_stand_alone_count_the_shift() {
    let report = compare(&panel(40), &panel(160));
    assert_routine(&report, UpdateKind::Append, Severity::Minor);
    assert_eq!(report.update().unwrap().key(), ["day", "region"]);
    let alone = Rules::from_yaml("major: [distribution_shift]").unwrap();
    assert_eq!(majors(&report.reclassify(&alone)), [(Kind::DistributionShift, "total")]);
}

#[test]
fn a_batch_of_only_the_large_series_is_routine() {
    let new = panel(42).take((0..OLD + 2 * PER_DAY).filter(|row| *row < OLD || row % PER_DAY >= 14));
    assert_routine(&compare(&panel(40), &new), UpdateKind::Append, Severity::Minor);
}

#[test]
fn a_window_moves_unless_an_append_was_declared() {
    let new = sales(52).take(12 * PER_DAY..52 * PER_DAY);
    for options in [Options::default(), keyed(&["order_id"])] {
        assert_routine(&compare_with(&sales(40), &new, &options), UpdateKind::Window, Severity::Minor);
    }
    assert_major(&compare_with(&sales(40), &new, &declared(UpdateKind::Append)), Kind::HistoryLost, "");
}

#[test]
fn only_a_declared_window_may_move_far_and_none_may_be_halved() {
    let far = sales(100).take(60 * PER_DAY..100 * PER_DAY);
    assert_routine(&compare(&sales(40), &far), UpdateKind::Sample, Severity::Major);
    assert_routine(&compare_with(&sales(40), &far, &declared(UpdateKind::Window)), UpdateKind::Window, Severity::Minor);
    let halved = sales(41).take(20 * PER_DAY..41 * PER_DAY);
    for options in [Options::default(), declared(UpdateKind::Window)] {
        assert_major(&compare_with(&sales(40), &halved, &options), Kind::RowCountDecreased, "");
    }
}

#[test]
fn measures_may_move_together_but_not_alone_or_by_a_unit() {
    let (old, new) = (readings(0.0), readings(3.0));
    assert_routine(&compare(&old, &new), UpdateKind::Snapshot, Severity::Patch);
    assert_major(&compare(&old.without("water"), &new.without("water")), Kind::DistributionShift, "air");
    assert_major(&compare(&old, &new.scale("air", 0, 1000.0)), Kind::ValuesRescaled, "air");
    assert_major(&compare(&old, &new.edit("air", 80, |_| "0".into())), Kind::DistributionShift, "air");
    let in_fahrenheit =
        readings(0.1).edit("air", 0, |cell| format!("{:.2}", cell.parse::<f64>().unwrap() * 1.8 + 32.0));
    assert_major(&compare(&old, &in_fahrenheit), Kind::DistributionShift, "air");
}

#[test]
fn a_stamp_of_any_type_is_a_patch() {
    for [old, new] in [["May 1-7", "Apr 30-May 6"], ["3", "4"], ["2025-01-01", "2025-06-01"], ["true", "false"]] {
        let stamped = |value: &str| sales(10).edit("status", 0, |_| value.into());
        assert_eq!(compare(&stamped(old), &stamped(new)).bump(), Some(Severity::Patch), "{old}");
    }
}

#[test]
fn times_of_the_last_edit_move_on() {
    let edited = |first: usize| {
        let mut row = 0;
        sales(10).edit("phone", 0, |_| {
            row += 1;
            day(first + row * first % 7)
        })
    };
    assert_routine(&compare(&edited(20), &edited(30)), UpdateKind::Revision, Severity::Patch);
}

#[test]
fn each_bad_batch_says_how_it_is_bad() {
    let new = sales(41);
    let exchanged = new.rename("status", "was").rename("country", "status").rename("was", "country");
    let mut swapped = new.clone();
    for (row, other) in swapped.rows.iter_mut().zip(&exchanged.rows).skip(OLD) {
        row[new.place("status")] = other[exchanged.place("status")].clone();
    }
    for (column, how, table) in [
        ("amount", "unit", new.scale("amount", OLD, 100.0)),
        ("amount", "unit", new.scale("amount", OLD, 0.01)),
        ("amount", "placeholder", new.edit("amount", OLD, |_| "0".into())),
        ("amount", "placeholder", new.edit("amount", OLD + 10, |_| "-999".into())),
        ("amount", "emptied", new.edit("amount", OLD, |_| String::new())),
        ("status", "respelled", new.edit("status", OLD, str::to_uppercase)),
        ("phone", "format", new.edit("phone", OLD, |cell| format!("(555) {}", &cell[4..]))),
        ("status", "swapped", swapped),
    ] {
        let report = compare(&sales(40), &table);
        assert_major(&report, Kind::AddedRowsDiffer, column);
        assert_eq!(details(&report, Kind::AddedRowsDiffer)["how"], how, "{report}");
    }
}

#[test]
fn series_that_all_take_one_step_changed_their_unit() {
    let report = compare(&panel(40), &panel(41).scale("level", OLD, 1.609));
    assert_eq!(majors(&report), [(Kind::AddedRowsDiffer, "level")]);
    assert_eq!(details(&report, Kind::AddedRowsDiffer)["factor"], 1.6);
}

#[test]
fn a_gap_that_history_has_seen_before_is_no_fault() {
    let mut row = 0;
    let with_holidays = sales(41).edit("amount", 0, |cell| {
        row += 1;
        if (row - 1) / PER_DAY % 25 == 15 { String::new() } else { cell.into() }
    });
    assert_routine(&compare(&with_holidays.take(0..OLD), &with_holidays), UpdateKind::Append, Severity::Minor);
}

#[test]
fn a_batch_loaded_twice_is_major_and_its_repair_is_not() {
    let twice = panel(41).take((0..OLD + PER_DAY).chain(OLD..OLD + PER_DAY));
    assert_major(&compare(&panel(40), &twice), Kind::RowsDuplicated, "");
    let doubled = panel(40).take((0..OLD).chain(0..OLD));
    assert_major(&compare(&panel(40), &doubled), Kind::RowsDuplicated, "");
    assert_eq!(majors(&compare(&doubled, &panel(40))), []);
    assert!(compare(&doubled, &panel(40)).bump().is_some());
}

#[test]
fn a_bad_join_is_found_in_any_column() {
    for column in ["amount", "country", "order_id"] {
        assert_major(&compare(&sales(40), &sales(41).shuffle(column)), Kind::ValuesMisjoined, column);
    }
    let [old, new] = [40, 41].map(|days| panel(days).without("total"));
    assert_major(&compare(&old, &new.shuffle("level")), Kind::ValuesMisjoined, "level");
}

#[test]
fn a_row_counter_is_no_key() {
    let numbered = |table: Table| {
        let mut number = 0;
        table.rename("order_id", "n").edit("n", 0, |_| {
            number += 1;
            number.to_string()
        })
    };
    let report = compare(&numbered(sales(40)), &numbered(sales(40).take(1..OLD)));
    assert_eq!((report.bump(), report.update().unwrap().removed()), (Some(Severity::Minor), Some(1)), "{report}");
    let [old, new] = [0..OLD, OLD..2 * OLD].map(|rows| numbered(sales(80).take(rows).without("day")));
    assert_eq!(compare(&old, &new).update().unwrap().kind(), UpdateKind::Sample);
}

#[test]
fn kept_rows_prove_a_mapping_a_factor_and_a_rounding() {
    let exchanged = sales(41).edit("country", 0, |cell| match cell {
        "DE" => "FR".into(),
        "FR" => "DE".into(),
        other => other.into(),
    });
    let report = compare(&sales(40), &exchanged);
    assert_eq!(majors(&report), [(Kind::LabelsRecoded, "country")]);
    assert_eq!(details(&report, Kind::LabelsRecoded)["mapping"]["DE"], "FR");

    let report = compare(&sales(40), &sales(41).scale("amount", 0, 1.07));
    assert_eq!(details(&report, Kind::ValuesRescaled)["factor"], 1.07);
    assert_eq!(report.bump(), Some(Severity::Major));
    assert_eq!(majors(&compare(&sales(40), &sales(41).scale("amount", 0, 1.03))), []);

    let rounded = sales(41).edit("amount", 0, |cell| format!("{:.1}", cell.parse::<f64>().unwrap()));
    let report = compare(&sales(40), &rounded);
    assert!(kinds(&report).contains(&"precision_lost") && majors(&report).is_empty(), "{report}");
}

#[test]
fn a_status_that_moves_on_is_no_recoding() {
    let settled = sales(41).edit("status", 0, |cell| cell.replace("pending", "paid"));
    assert!(!kinds(&compare(&sales(40), &settled)).contains(&"labels_recoded"));
}

#[test]
fn lost_periods_and_series_are_major_and_stray_losses_are_not() {
    let report = compare(&sales(40), &sales(41).keep("day", |date| date != day(17)));
    assert_eq!(majors(&report), [(Kind::HistoryLost, "day")]);
    let report = compare(&panel(40), &panel(41).keep("region", |region| region != "region f"));
    assert_eq!(majors(&report), [(Kind::SeriesLost, "region")]);
    assert_eq!(majors(&compare(&sales(40), &sales(41).take((0..OLD + PER_DAY).filter(|row| row % 13 != 0)))), []);
}

#[test]
fn a_sparse_column_that_is_emptied_and_an_infinite_one_are_breaks() {
    let sparse = sales(40).edit("amount", 3, |_| String::new());
    assert_major(&compare(&sparse, &sparse.edit("amount", 0, |_| String::new())), Kind::ColumnEmptied, "amount");
    assert_major(
        &compare(&sales(40), &sales(40).edit("amount", 0, |_| "inf".into())),
        Kind::OutliersIntroduced,
        "amount",
    );
}

#[test]
fn a_tiny_table_turns_over_but_does_not_vanish() {
    let outages = |ids: std::ops::Range<usize>| {
        Table::new(
            "outage,eta,homes",
            ids.map(|id| format!("{id},{},{}", ["soon", "late", ""][id / 4 % 3], id * id % 97)),
        )
    };
    for options in [Options::default(), keyed(&["outage"])] {
        assert_eq!(majors(&compare_with(&outages(1..8), &outages(6..10), &options)), []);
        assert_major(&compare_with(&outages(1..8), &outages(0..0), &options), Kind::RowCountDecreased, "");
    }
}

#[test]
fn matched_rows_prove_and_refute_renames() {
    let renamed = compare(&panel(40), &panel(160).rename("total", "cases to date"));
    assert_eq!(majors(&renamed), [(Kind::ColumnRenamed, "cases to date")]);
    let replaced = compare(&sales(40), &sales(41).shuffle("amount").rename("amount", "amounts"));
    assert_eq!(majors(&replaced), [(Kind::ColumnRemoved, "amount")]);
    let old = sales(40).rename("country", "Country/Region");
    let new = sales(41).edit("country", 0, |_| "other".into()).rename("country", "Country_Region");
    assert_major(&compare(&old, &new), Kind::ColumnRenamed, "Country_Region");
}

#[test]
fn a_window_of_compared_rows_hides_no_repeated_key() {
    let mut options = keyed(&["order_id"]);
    options.rows.cursor = Some("day".into());
    options.rows.bounded = Some("3d".parse().unwrap());
    assert_major(
        &compare_with(&sales(40), &sales(40).take((0..OLD).chain(0..2)), &options),
        Kind::UniquenessLost,
        "order_id",
    );
}

#[test]
fn a_key_that_was_removed_is_a_finding_and_one_that_never_was_is_a_mistake() {
    let report = compare_with(&sales(40), &sales(41).without("order_id"), &keyed(&["order_id"]));
    assert_eq!(majors(&report), [(Kind::ColumnRemoved, "order_id")]);
    assert!(report.notes().iter().any(|note| note.contains("only one version has 'order_id'")), "{report}");
    let folder = Folder::new();
    folder.write("old.csv", sales(2).csv());
    folder.write("new.csv", sales(2).without("order_id").csv());
    folder.run("diff old.csv new.csv -k order").refused("there is no column 'order'");
}

#[test]
fn a_snapshot_excuses_no_placeholder_cap_constant_or_calculation() {
    let (old, new) = (readings(0.0), readings(0.5));
    let number = |cell: &str| cell.parse::<f64>().unwrap();
    for broken in [
        new.edit("air", 170, |_| "-9999".into()),
        new.edit("air", 0, |_| "19.99".into()),
        new.edit("air", 0, |cell| number(cell).min(14.0).to_string()),
        new.scale("air", 0, 2.2),
        new.scale("air", 0, -1.0),
    ] {
        for options in [Options::default(), declared(UpdateKind::Snapshot)] {
            let report = compare_with(&old, &broken, &options);
            assert!(majors(&report).iter().any(|(_, column)| *column == "air"), "{report}");
        }
    }
    let kelvin = |cell: &str| format!("{:.2}", number(cell) + 273.15);
    assert_major(&compare(&old, &old.edit("air", 0, kelvin).edit("water", 0, kelvin)), Kind::DistributionShift, "air");
}

#[test]
fn a_long_append_excuses_a_season_but_no_abrupt_turn() {
    let weather = |days: usize| {
        let mut random = Rng::with_seed(4);
        let row = |date: usize| {
            let air = 8.0 - 12.0 * (date as f64 / 58.1).cos() + 3.0 * random.f64();
            format!("{},{air:.1},{}", day(date), if random.u8(..10) == 0 { "failed" } else { "ok" })
        };
        Table::new("day,air,sensor", (0..days).map(row))
    };
    assert_routine(&compare(&weather(400), &weather(620)), UpdateKind::Append, Severity::Minor);
    let in_fahrenheit =
        weather(620).edit("air", 400, |cell| format!("{:.1}", cell.parse::<f64>().unwrap() * 1.8 + 32.0));
    assert_major(&compare(&weather(400), &in_fahrenheit), Kind::DistributionShift, "air");
    let inverted = weather(620).edit("sensor", 400, |cell| if cell == "ok" { "failed".into() } else { "ok".into() });
    assert_major(&compare(&weather(400), &inverted), Kind::CategoryBalanceShift, "sensor");
}

#[test]
fn a_count_of_seconds_is_a_clock_and_an_overwritten_birthday_is_none() {
    let mut random = Rng::with_seed(5);
    let [old, new] =
        [1_760_000_000, 1_760_003_600].map(|now| sales(10).edit("phone", 0, |_| (now - random.u32(..600)).to_string()));
    assert_eq!(compare(&old, &new).bump(), Some(Severity::Patch));
    let born = sales(10).edit("phone", 0, |_| format!("{}-03-04", random.u16(1950..2000)));
    assert_major(&compare(&born, &born.edit("phone", 0, |_| day(0))), Kind::DistributionShift, "phone");
}
