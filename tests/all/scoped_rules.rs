//! Rules that name columns, on findings about the whole dataset.

use crate::support::Folder;

/// A hundred rows, of which the first few have another `amount` or `note`.
fn table(amounts: usize, notes: usize) -> String {
    let row = |id| format!("{id},{},n{}\n", id * 10 + usize::from(id < amounts), id + usize::from(id < notes));
    format!("id,amount,note\n{}", (0..100).map(row).collect::<String>())
}

/// The severity of the finding `kind`, if it has one.
fn severity(old: &str, new: &str, kind: &str, rules: &str) -> Option<String> {
    let mut options = crate::support::keyed(&["id"]);
    options.rules = datasemver::Rules::from_yaml(rules).unwrap();
    let report = Folder::new().compare(old, new, &options);
    let finding = report.findings().iter().find(|finding| finding.change().kind().id() == kind);
    finding.unwrap_or_else(|| panic!("no {kind} in {report}")).severity().map(|severity| severity.to_string())
}

#[test]
fn modified_rows_are_as_grave_as_their_gravest_column() {
    for (amounts, notes, rule, expected) in [
        (1, 0, "major: [rows_modified: {columns: [amount]}]", Some("major")),
        (1, 50, "major: [rows_modified: {columns: [amount]}]", Some("major")),
        (0, 50, "major: [rows_modified: {columns: [amount]}]", Some("minor")),
        (0, 50, "ignore: [rows_modified: {columns: [note]}]", None),
        (1, 50, "ignore: [rows_modified: {columns: [note]}]", Some("minor")),
        (1, 50, "patch: [rows_modified: {columns: [note]}]", Some("minor")),
        (1, 50, "patch: [rows_modified: {columns: [note, amount]}]", Some("patch")),
        (5, 50, "major: [rows_modified_greater_than: {threshold: 5, columns: [amount]}]", Some("minor")),
        (6, 50, "major: [rows_modified_greater_than: {threshold: 5, columns: [amount]}]", Some("major")),
    ] {
        let rules = format!("extends: default\n{rule}");
        let found = severity(&table(0, 0), &table(amounts, notes), "rows_modified", &rules);
        assert_eq!(found.as_deref(), expected, "{amounts}, {notes}, {rule}");
    }
}

#[test]
fn other_findings_on_the_dataset_match_the_columns_they_show_in() {
    let old = table(0, 0);
    let repeated_keys: String = (0..50).map(|id| format!("{id},7,again\n")).collect();
    for (old, new, kind, inside, outside) in [
        (old.replace(",n7\n", ",\n"), old.clone(), "rows_cleaned", "note", "amount"),
        (old.clone(), old.replace("7,70,", "777,70,"), "rows_replaced", "id", "amount"),
        (old.clone(), old.clone() + &repeated_keys, "rows_duplicated", "id", "amount"),
        ("id,a,b\n1,2,x\n".into(), "id,b,a\n1,x,2\n".into(), "columns_reordered", "a", "id"),
    ] {
        let judged = |column| severity(&old, &new, kind, &format!("major: [{kind}: {{columns: [{column}]}}]"));
        assert_eq!((judged(inside).as_deref(), judged(outside)), (Some("major"), None), "{kind}");
    }
}

#[test]
fn a_rule_that_can_never_match_gets_a_warning() {
    let folder = Folder::new();
    folder.write("r.yml", "major:\n  - row_count_decreased: {columns: [a]}\n  - rows_modified: {columns: [a]}\n");
    let run = folder.run("rules r.yml");
    assert!(run.err.contains("row_count_decreased [a] never matches") && !run.err.contains("rows_modified"), "{run:?}");
    run.ok();
}
