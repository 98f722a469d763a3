//! A column of numbers keeps its statistics however it is written, and a change in how it is written is seen.

use datasemver::{Options, Profile, Report, Severity, analyze, compare, profile};

use crate::support::{Folder, assert_same, keyed, kinds};

/// `write` is given the row, and its number.
fn table(rows: u32, write: impl Fn(u32, f64) -> String) -> String {
    let line = |row: u32| format!("{row};{}\n", write(row, f64::from(200 + row * 37 % 290) + 0.25));
    format!("id;value\n{}", (0..rows).map(line).collect::<String>())
}

fn report(old: &str, new: &str) -> Report {
    Folder::new().compare(old, new, &Options::default())
}

#[test]
fn a_doubling_is_major_in_any_notation() {
    let notations: [fn(u32, f64) -> String; 7] = [
        |row, value| if row % 25 == 3 { ".".into() } else { value.to_string() },
        |row, value| {
            if row % 9 == 0 { ": c".into() } else { format!("{value}{}", if row % 4 == 0 { " p" } else { "" }) }
        },
        |_, value| format!("${value:.2}"),
        |row, value| if row % 5 == 0 { format!("(${value:.2})") } else { format!("${value:.2}") },
        |_, value| format!("{value:.2} €").replace('.', ","),
        |_, value| format!("{value}%"),
        |row, value| if row == 7 { "-".into() } else { format!("{value} kg") },
    ];
    for write in notations {
        let doubled = report(&table(300, write), &table(300, |row, value| write(row, value * 2.0)));
        assert_eq!(doubled.findings()[0].change().description(), "Column 'value' was multiplied by 2", "{doubled}");
        assert_same(&report(&table(300, write), &table(300, write)));
    }
}

#[test]
fn a_changed_unit_is_a_change_of_format_from_a_profile_too() {
    let folder = Folder::new();
    let in_dollars = folder.write("a.csv", table(50, |_, value| format!("${value}")));
    let stored = Profile::from_json(&profile(&in_dollars, &Options::default()).unwrap().to_json()).unwrap();
    for (unit, told) in [("€", "from '$' to '€'"), ("", "from '$' to none")] {
        let new = folder.write("b.csv", table(50, |_, value| format!("{unit}{value}")));
        let from_profile = compare(&stored, &profile(&new, &Options::default()).unwrap(), &Options::default()).unwrap();
        for report in [analyze(&in_dollars, &new, &Options::default()).unwrap(), from_profile] {
            assert_eq!((kinds(&report), report.update().unwrap().kept()), (vec!["format_changed"], Some(50)));
            assert!(report.findings()[0].change().description().ends_with(told), "{report}");
        }
    }
}

#[test]
fn a_flag_that_goes_is_a_patch() {
    let flagged = table(50, |row, value| format!("{value}{}", if row == 49 { " p" } else { "" }));
    for options in [Options::default(), keyed(&["id"])] {
        let report = Folder::new().compare(&flagged, table(50, |_, value| value.to_string()), &options);
        assert_eq!((report.bump(), report.identical()), (Some(Severity::Patch), Some(false)));
    }
}

#[test]
fn where_the_marks_stand_has_no_say() {
    let marks_first = table(6000, |row, value| if row < 5000 { "..".into() } else { value.to_string() });
    let mut lines: Vec<&str> = marks_first.lines().collect();
    lines[1..].reverse();
    assert_same(&report(&marks_first, &(lines.join("\n") + "\n")));
}

#[test]
fn numbers_that_stay_text_have_a_note_with_the_cell_and_the_option() {
    for stray in ["unknown", "5 kg"] {
        let text = table(50, |row, value| if row == 9 { stray.into() } else { value.to_string() });
        let expected = format!("row 10 holds '{stray}'; if that means missing, name it with --null-values");
        assert!(report(&text, &text).notes().iter().any(|note| note.ends_with(&expected)), "{}", report(&text, &text));
    }
}

#[test]
fn codes_that_differ_in_a_zero_are_text_on_both_sides() {
    let folder = Folder::new();
    for (name, options) in [("code", Options::default()), ("diagnosis", keyed(&["diagnosis"]))] {
        let old = format!("{name},cases\n250.1,5\n250.10,60\n401.9,7\n");
        let swapped = folder.compare(&old, format!("{name},cases\n250.1,60\n250.10,5\n401.9,7\n"), &options);
        assert_eq!(swapped.update().unwrap().revised(), Some(2), "{swapped}");
        let shorter = folder.compare(&old, format!("{name},cases\n250.1,5\n401.9,7\n"), &options);
        assert_eq!(shorter.update().unwrap().kept(), Some(2), "{shorter}");
        assert!(!kinds(&shorter).contains(&"type_changed_incompatible"), "{shorter}");
    }
    assert_same(&folder.compare("price\n2.5\n2.50\n", "price\n2.5\n2.5\n", &Options::default()));
}

#[test]
fn t_and_f_are_booleans_only_against_declared_ones() {
    let folder = Folder::new();
    let declared = folder.write("a.jsonl", "{\"k\":1,\"ok\":true}\n{\"k\":2,\"ok\":false}\n");
    let against = |text: &str| analyze(&declared, folder.write("b.csv", text), &keyed(&["k"])).unwrap();
    assert_same(&against("k,ok\n1,t\n2,f\n"));
    assert_eq!(against("k,ok\n1,f\n2,f\n").update().unwrap().revised(), Some(1));
    assert_eq!(against("k,ok\n1,t\n2,m\n").bump(), Some(Severity::Major));
}

#[test]
fn a_profile_of_the_first_reading_holds_for_its_file() {
    let folder = Folder::copy_of("formats/profile-1-first-reading");
    assert!(folder.run("diff rates.profile.json rates.csv").ok().starts_with("NO BUMP"));
    assert!(folder.run("diff rates.csv rates.profile.json").ok().starts_with("NO BUMP"));
    folder.edit("rates.csv", "$3.50", "$3.75");
    assert!(folder.run("diff rates.profile.json rates.csv").ok().contains("made by an earlier release"));
}

#[test]
fn dates_that_fit_either_order_take_the_one_that_fits_the_other_version() {
    let days = |write: fn(u32) -> String| table(8, |row, _| write(row + 1));
    let iso = days(|day| format!("2025-01-{day:02}"));
    for respelled in [days(|day| format!("{day:02}/01/2025")), days(|day| format!("01/{day:02}/2025"))] {
        assert_eq!(kinds(&report(&iso, &respelled)), ["format_changed"]);
        assert_eq!(report(&iso, &respelled).update().unwrap().revised(), Some(0));
    }
}

#[test]
fn one_unit_under_the_header_is_a_row_of_units() {
    let rows = "1,2025-01-01,5\n2,2025-01-02,6\n3,2025-01-03,7\n4,2025-01-04,8\n";
    assert_same(&report(&format!("id,day,price\n{rows}"), &format!("id,day,price\n,,$\n{rows}")));
}
