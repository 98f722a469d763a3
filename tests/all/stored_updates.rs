//! Updates are judged from a stored profile, as far as its digest of periods allows.

use std::ops::Range;

use datasemver::{Options, Profile, Report, Severity, UpdateKind, analyze, compare, profile};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Folder, assert_same, fixture, kinds, seeded};

const HEADER: &str = "day,order_id,amount,status,country";
const AMOUNT: usize = 2;
const STATUS: usize = 3;
const COUNTRY: usize = 4;
const PER_DAY: u64 = 30;

type Row = [String; 5];

/// The orders of these days of 2025, which count from 0. Only the first 28 of each month have any.
fn orders(days: Range<u64>) -> Vec<Row> {
    let order = |id: u64| {
        let day = id / PER_DAY;
        let noise = (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        [
            format!("2025-{:02}-{:02}", day / 28 + 1, day % 28 + 1),
            id.to_string(),
            format!("{}.{:02}", 20 + noise % 61, noise % 97),
            ["paid", "pending", "refunded"][noise / 7 % 3].to_owned(),
            ["US", "DE", "FR", "JP"][noise / 31 % 4].to_owned(),
        ]
    };
    (days.start * PER_DAY..days.end * PER_DAY).map(order).collect()
}

/// 200 days as they should be, and one more whose rows went through `harm`.
fn with_bad_day(harm: impl Fn(&mut Row)) -> Vec<Row> {
    let mut last = orders(200..201);
    last.iter_mut().for_each(harm);
    [orders(0..200), last].concat()
}

fn csv(rows: &[Row]) -> String {
    let lines: Vec<String> = rows.iter().map(|row| row.join(",")).collect();
    format!("{HEADER}\n{}\n", lines.join("\n"))
}

fn profile_json(rows: &[Row]) -> String {
    profile(Folder::new().write("orders.csv", csv(rows)), &Options::default()).unwrap().to_json()
}

fn stored(rows: &[Row]) -> Profile {
    Profile::from_json(&profile_json(rows)).unwrap()
}

fn against_data_with(old_profile: &str, new: &[Row], options: &Options) -> Report {
    let folder = Folder::new();
    analyze(folder.write("old.profile.json", old_profile), folder.write("new.csv", csv(new)), options).unwrap()
}

fn against_data(old: &[Row], new: &[Row]) -> Report {
    against_data_with(&profile_json(old), new, &Options::default())
}

fn between_profiles(old: &[Row], new: &[Row]) -> Report {
    compare(&stored(old), &stored(new), &Options::default()).unwrap()
}

fn both_ways(old: &[Row], new: &[Row]) -> [Report; 2] {
    [against_data(old, new), between_profiles(old, new)]
}

#[track_caller]
fn assert_verdict(report: &Report, bump: Severity, kind: &str) {
    assert!(report.bump() == Some(bump) && kinds(report).contains(&kind), "{report}");
}

#[track_caller]
fn assert_noted(report: &Report, words: &str) {
    assert!(report.notes().iter().any(|note| note.contains(words)), "{report}");
}

#[test]
fn an_appended_day_is_proven() {
    for report in both_ways(&orders(0..200), &orders(0..201)) {
        let update = report.update().unwrap();
        assert_eq!(
            (report.bump(), update.kind(), update.period_column()),
            (Some(Severity::Minor), UpdateKind::Append, Some("day"))
        );
        assert_eq!([update.kept(), update.revised(), update.added(), update.removed()], [6000, 0, 30, 0].map(Some));
    }
}

#[test]
fn a_window_is_routine_unless_an_append_is_declared() {
    let (old, new) = (orders(0..60), orders(14..74));
    for report in both_ways(&old, &new) {
        assert_verdict(&report, Severity::Minor, "window_moved");
        assert!(!report.to_string().contains("revised"), "{report}");
    }
    let mut options = Options::default();
    options.update = Some(UpdateKind::Append);
    assert_eq!(against_data_with(&profile_json(&old), &new, &options).bump(), Some(Severity::Major));
}

#[test]
fn lost_weeks_are_named() {
    for report in both_ways(&orders(0..200), &[orders(0..90), orders(104..201)].concat()) {
        assert_verdict(&report, Severity::Major, "history_lost");
        assert!(report.to_string().contains("2025-04-07 to 2025-04-20"), "{report}");
    }
}

#[test]
fn a_batch_that_was_loaded_twice_is_major() {
    for report in both_ways(&orders(0..200), &[orders(0..201), orders(200..201)].concat()) {
        assert_verdict(&report, Severity::Major, "rows_duplicated");
    }
}

#[test]
fn nulls_and_labels_of_a_bad_batch_show_without_any_rows() {
    let harms: [fn(&mut Row); 3] =
        [|row| row[AMOUNT].clear(), |row| row[STATUS].make_ascii_uppercase(), |row| row.swap(STATUS, COUNTRY)];
    for harm in harms {
        for report in both_ways(&orders(0..200), &with_bad_day(harm)) {
            assert_verdict(&report, Severity::Major, "added_rows_differ");
        }
    }
}

#[test]
fn a_batch_in_cents_needs_the_new_rows_and_a_note_says_so() {
    let [from_data, from_profiles] =
        both_ways(&orders(0..200), &with_bad_day(|row| row[AMOUNT].retain(|letter| letter != '.')));
    assert_verdict(&from_data, Severity::Major, "added_rows_differ");
    assert_noted(&from_profiles, "only nulls and labels");
}

#[test]
fn a_batch_later_on_the_last_old_day_is_judged() {
    let at = |clock: &str, mut rows: Vec<Row>| {
        rows.iter_mut().for_each(|row| row[0].push_str(clock));
        rows
    };
    let old = at(" 08:00:00", orders(0..200));
    let mut evening = at(" 20:00:00", orders(199..200));
    for row in &mut evening {
        row[1].insert(0, '9');
        row[AMOUNT].retain(|letter| letter != '.');
    }
    let report = against_data(&old, &[old.clone(), evening].concat());
    assert!(report.to_string().contains("Column 'amount' is about"), "{report}");
}

#[test]
fn a_bad_batch_is_seen_beside_revisions() {
    let mut new = with_bad_day(|row| row[AMOUNT].retain(|letter| letter != '.'));
    for row in new.iter_mut().step_by(100) {
        row[COUNTRY] = "US".into();
    }
    assert_verdict(&against_data(&orders(0..200), &new), Severity::Major, "added_rows_differ");
}

#[test]
fn a_figure_that_always_comes_late_is_no_fault() {
    let [mut old, mut new] = [orders(0..200), orders(0..201)];
    for rows in [&mut old, &mut new] {
        rows.iter_mut().rev().take(PER_DAY as usize).for_each(|row| row[AMOUNT].clear());
    }
    for report in both_ways(&old, &new) {
        assert_eq!(report.bump(), Some(Severity::Minor), "{report}");
    }
}

#[test]
fn an_excluded_column_is_not_judged() {
    let mut options = Options::default();
    options.rows.exclude = vec!["amount".into()];
    let report = against_data_with(&profile_json(&orders(0..200)), &with_bad_day(|row| row[AMOUNT].clear()), &options);
    assert_eq!(report.bump(), Some(Severity::Minor), "{report}");
}

#[test]
fn a_revised_row_is_neither_counted_nor_denied() {
    let mut new = orders(0..201);
    new[3000][AMOUNT] = "33.33".into();
    for report in both_ways(&orders(0..200), &new) {
        assert_eq!((report.bump(), report.update().unwrap().revised()), (Some(Severity::Minor), None));
        assert_noted(&report, "only counted");
    }
}

#[test]
fn an_append_excuses_no_rewritten_history() {
    let mut new = orders(0..201);
    for row in &mut new {
        row[AMOUNT].insert(0, '1');
    }
    for report in both_ways(&orders(0..200), &new) {
        assert_eq!(report.bump(), Some(Severity::Major), "{report}");
    }
}

#[test]
fn dates_that_are_stated_as_text_are_periods() {
    let lines = |rows: &[Row]| -> String {
        let line = |row: &Row| json!({"day": row[0], "status": row[STATUS]}).to_string() + "\n";
        rows.iter().map(line).collect()
    };
    let folder = Folder::new();
    folder.write("old.jsonl", lines(&orders(0..200)));
    folder.run("profile old.jsonl").ok();
    let new = folder.write("new.jsonl", lines(&with_bad_day(|row| row[STATUS].make_ascii_uppercase())));
    let report = analyze(folder.path("old.profile.json"), new, &Options::default()).unwrap();
    assert_verdict(&report, Severity::Major, "added_rows_differ");
}

fn digests(profile: &mut Value) -> &mut Value {
    &mut profile["dataset"]["detail"]["digests"]
}

#[test]
fn a_digest_is_small_and_the_same_in_any_order_of_rows() {
    let mut rows = orders(0..336);
    let mut in_order: Value = serde_json::from_str(&profile_json(&rows)).unwrap();
    rows.sort_by(|a, b| a[AMOUNT].cmp(&b[AMOUNT]));
    let mut shuffled: Value = serde_json::from_str(&profile_json(&rows)).unwrap();
    assert_eq!(digests(&mut in_order), digests(&mut shuffled));
    assert!((500..3000).contains(&digests(&mut in_order).to_string().len()));
}

#[test]
fn a_profile_without_a_digest_says_how_to_get_one() {
    let mut old: Value = serde_json::from_str(&profile_json(&orders(0..200))).unwrap();
    digests(&mut old).take();
    assert_noted(&against_data_with(&old.to_string(), &orders(0..201), &Options::default()), "profile the data again");
}

#[test]
fn a_digest_that_does_not_add_up_is_refused() {
    let folder = Folder::new();
    let whole: Value = serde_json::from_str(&profile_json(&orders(0..20))).unwrap();
    for (place, value) in
        [("/rows/0", json!(7)), ("/fingerprints/0", json!("00")), ("/first", json!([])), ("/column", json!("x"))]
    {
        let mut edited = whole.clone();
        *digests(&mut edited)[0].pointer_mut(place).unwrap() = value;
        folder.write("a.profile.json", edited.to_string());
        folder.run("diff a.profile.json a.profile.json").refused("the digest of periods");
    }
}

#[test]
fn no_edit_of_a_digest_is_a_panic() {
    let versions = [orders(0..40), [orders(3..10), orders(15..45)].concat()];
    let profiles: [Value; 2] = versions.map(|rows| serde_json::from_str(&profile_json(&rows)).unwrap());
    let unit = prop::sample::select(&["day", "number", "label"]);
    let list = prop::sample::select(&["first", "last", "periods"]);
    let number = prop_oneof![any::<i64>(), -3..3_i64, 20_080..20_150_i64, Just(1 << 40), Just(-(1 << 40))];
    proptest!(seeded(300), |(unit in unit, list in list, side in 0..2_usize, at_end: bool, number in number, label in ".{0,12}")| {
        let mut edited = profiles.clone();
        for profile in &mut edited {
            digests(profile)[0]["unit"] = json!(unit);
            digests(profile)[0]["last_label"] = json!(label);
        }
        let list = digests(&mut edited[side])[0][list].as_array_mut().unwrap();
        let place = if at_end { list.len() - 1 } else { 0 };
        list[place] = json!(number);
        match edited.map(|profile| Profile::from_json(&profile.to_string())) {
            [Ok(old), Ok(new)] => prop_assert!(compare(&old, &new, &Options::default()).unwrap().bump().is_some()),
            [Err(error), _] | [_, Err(error)] => prop_assert!(error.to_string().contains("profile")),
        }
    });
}

#[test]
fn the_frozen_digest_still_proves_an_append() {
    let folder = Folder::copy_of("formats/profile-1-digest");
    let old = fixture("formats/profile-1-digest/visits.profile.json");
    assert_same(&analyze(&old, folder.path("visits.csv"), &Options::default()).unwrap());
    let grown = folder.write("grown.csv", folder.read("visits.csv") + "2025-03-02,2025-W09,2025,north,120\n");
    let report = analyze(&old, grown, &Options::default()).unwrap();
    let update = report.update().unwrap();
    assert_eq!((update.kind(), update.revised(), update.added()), (UpdateKind::Append, Some(0), Some(1)));
}
