//! Each consumer's own bump, and the gate on one of them.

use datasemver::{Consumer, Impact, Options, Report, Rules, Severity, analyze};
use serde_json::{Value, json};

use crate::support::{Folder, Run, fixture, keyed};

const MAJOR: Option<Severity> = Some(Severity::Major);

/// Each column has a consumer that reads only it.
fn reading(columns: &[&str], mut options: Options) -> Options {
    options.consumers = columns.iter().map(|column| Consumer::new(*column, [*column])).collect();
    options
}

fn bumps(report: &Report) -> Vec<Option<Severity>> {
    report.consumers().iter().map(Impact::bump).collect()
}

fn example(kind: &str, options: &Options) -> Report {
    let [old, new] = ["old", "new"].map(|side| fixture(&format!("findings/{kind}/{side}.csv")));
    analyze(old, new, options).unwrap()
}

#[test]
fn lost_and_repeated_rows_reach_everybody() {
    for kind in ["history_lost", "series_lost", "rows_duplicated", "window_moved"] {
        let report = example(kind, &reading(&["day", "region", "sales"], Options::default()));
        for impact in report.consumers() {
            let has_it = impact.findings().iter().any(|finding| finding.change().kind().id() == kind);
            assert!(has_it && impact.bump() == report.bump(), "{kind} for {}", impact.name());
        }
    }
}

#[test]
fn rows_that_were_replaced_are_not_hidden_by_a_finding_on_another_column() {
    let table = |first: u32, factor: u32| {
        (first..first + 300).fold("id,a,b\n".to_owned(), |text, n| format!("{text}{n},{},{}\n", n % 7 * factor, n % 11))
    };
    let report = Folder::new().compare(table(0, 1), table(11, 100), &reading(&["a", "b"], Options::default()));
    assert_eq!(bumps(&report), [MAJOR, Some(Severity::Patch)]);
}

#[test]
fn a_rename_or_a_swap_counts_under_either_name_and_an_addition_only_if_listed() {
    let swapped = example("columns_swapped", &reading(&["id", "amount", "weight"], Options::default()));
    assert_eq!(bumps(&swapped), [None, MAJOR, MAJOR]);
    let options = reading(&["id", "Net Amount", "net_amount", "extra"], Options::default());
    let report = Folder::new().compare("id,Net Amount\n1,5\n2,7\n", "id,net_amount,extra\n1,5,a\n2,7,b\n", &options);
    assert_eq!(bumps(&report), [None, MAJOR, MAJOR, Some(Severity::Minor)]);
}

#[test]
fn modified_rows_are_judged_on_the_consumers_own_columns() {
    let folder = Folder::new();
    let table =
        |first: &str| (2..60).fold(format!("id,a,b,c\n{first}\n"), |text, n| format!("{text}{n},{n},{n},{n}\n"));
    let report = folder.compare(table("1,1,1,1"), table("1,2,3,1"), &reading(&["a", "b", "c"], keyed(&["id"])));
    let rules = folder.write("rules.yml", "major:\n  - rows_modified: {columns: [a]}\npatch:\n  - rows_modified\n");
    assert_eq!(bumps(&report.reclassify(&Rules::load(&rules).unwrap())), [MAJOR, Some(Severity::Patch), None]);
}

#[test]
fn a_record_stands_for_its_fields_and_a_field_of_a_list_for_the_list() {
    let folder = Folder::new();
    let old =
        folder.write("old.jsonl", r#"{"to": {"city": "a", "zip": "b"}, "total": 1, "items": [{"n": 1, "m": 2}]}"#);
    let new = folder.write("new.jsonl", r#"{"to": {"city": "a"}, "total": 1, "items": [{"n": 1}]}"#);
    let options = reading(&["to", "to.zip", "to.city", "total", "items", "items[].m"], Options::default());
    assert_eq!(bumps(&analyze(old, new, &options).unwrap()), [MAJOR, MAJOR, None, None, MAJOR, MAJOR]);
}

const SETTINGS: &str =
    "[datasets.o]\npath = 'o.csv'\n[datasets.o.consumers]\nfinance = ['id', 'amount']\nmailing = 'email'\n";

/// The working tree lacks the column that `mailing` reads.
fn without_email(settings: &str) -> Folder {
    let folder = Folder::new();
    folder.write("datasemver.toml", settings);
    folder.write("o.csv", "id,amount,email\n1,5,a\n2,7,b\n");
    folder.shell("git init -q -b main; git add -A; git commit -qm first");
    folder.write("o.csv", "id,amount\n1,5\n2,7\n");
    folder
}

fn gate(folder: &Folder, consumer: &str) -> Run {
    folder.run(&format!("git --base main --json --consumer {consumer}"))
}

#[test]
#[ignore = "needs git"]
fn every_form_says_whom_to_tell_and_the_gate_looks_at_one() {
    let folder = without_email(SETTINGS);
    let expected = json!([{"name": "finance", "bump": null}, {"name": "mailing", "bump": "major"}]);
    let report = gate(&folder, "finance").json();
    assert_eq!([&report["consumers"], &report["datasets"][0]["consumers"]], [&expected; 2]);
    for format in ["text", "markdown", "html", "junit", "github"] {
        let report = folder.run(&format!("git --base main --format {format}")).ok();
        assert!(report.contains("mailing: major") && report.contains("finance: no bump"), "{report}");
    }
    let refused = gate(&folder, "mailing");
    assert!(refused.code == 1 && refused.err.contains("reached for 'mailing' by 'o.csv'"), "{refused:?}");
    gate(&folder, "mailnig").refused("did you mean 'mailing'?");

    folder.shell(refused.err.lines().last().unwrap());
    assert_eq!(gate(&folder, "mailing").json()["consumers"][1]["bump"], "patch");
    folder.shell("git checkout -q o.csv; rm o.csv.accepted.toml");
    assert_eq!(gate(&folder, "mailing").json()["bump"], Value::Null);
    folder.shell("rm o.csv datasemver.toml");
    assert_eq!(gate(&folder, "finance").code, 1);
}

#[test]
#[ignore = "needs git"]
fn a_change_spares_nobody_by_editing_the_consumers() {
    for edit in ["mailing = 'id'", ""] {
        let folder = without_email(SETTINGS);
        folder.edit("datasemver.toml", "mailing = 'email'", edit);
        assert_eq!([gate(&folder, "mailing").code, gate(&folder, "finance").code], [1, 0], "{edit}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_misspelt_column_or_an_unreadable_dataset_is_no_pass() {
    let folder = without_email(&SETTINGS.replace("'email'", "'emial'"));
    let run = gate(&folder, "finance");
    assert!(run.code == 2 && run.err.contains("did you mean 'email'?"), "{run:?}");
    // The base still has the mistake.
    folder.write("datasemver.toml", SETTINGS);
    assert_eq!(gate(&folder, "finance").code, 0);
    folder.write("other.csv", "a,b\n1,\"open\n");
    assert_eq!(gate(&folder, "finance").code, 2);
}
