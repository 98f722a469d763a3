//! Each finding has a pair under `fixtures/findings`.

use std::path::PathBuf;

use datasemver::{ChangeKind, Options, Profile, Severity, UpdateKind, analyze, compare, profile};

use crate::support::{Folder, assert_same, fixture, keyed, kinds};

/// What each pair deserves under the default rules. It is stated here so that no snapshot update can change it.
const BUMPS: &[(ChangeKind, Option<Severity>)] = &[
    (ChangeKind::ColumnRemoved, Some(Severity::Major)),
    (ChangeKind::ColumnAdded, Some(Severity::Minor)),
    (ChangeKind::ColumnRenamed, Some(Severity::Major)),
    (ChangeKind::ColumnsSwapped, Some(Severity::Major)),
    (ChangeKind::ColumnsReordered, Some(Severity::Patch)),
    (ChangeKind::TypeChangedIncompatible, Some(Severity::Major)),
    (ChangeKind::TypeChangedCompatible, Some(Severity::Patch)),
    (ChangeKind::NullabilityRelaxed, Some(Severity::Minor)),
    (ChangeKind::FormatChanged, Some(Severity::Major)),
    (ChangeKind::RowCountIncreased, Some(Severity::Minor)),
    (ChangeKind::RowCountDecreased, Some(Severity::Minor)),
    (ChangeKind::NullsIntroduced, Some(Severity::Minor)),
    (ChangeKind::NullsFixed, Some(Severity::Patch)),
    (ChangeKind::NewCategoryAdded, Some(Severity::Minor)),
    (ChangeKind::CategoryRemoved, Some(Severity::Minor)),
    (ChangeKind::CategoryBalanceShift, Some(Severity::Major)),
    (ChangeKind::DistributionShift, Some(Severity::Major)),
    (ChangeKind::ValuesRescaled, Some(Severity::Major)),
    (ChangeKind::OutliersIntroduced, Some(Severity::Major)),
    (ChangeKind::PeriodExtended, Some(Severity::Minor)),
    (ChangeKind::MinorStatChange, Some(Severity::Patch)),
    (ChangeKind::CardinalityChanged, Some(Severity::Minor)),
    (ChangeKind::UniquenessLost, Some(Severity::Major)),
    (ChangeKind::ValuesChanged, Some(Severity::Patch)),
    (ChangeKind::RowsModified, Some(Severity::Minor)),
    (ChangeKind::RowsReplaced, Some(Severity::Minor)),
    (ChangeKind::RowsCleaned, Some(Severity::Patch)),
    (ChangeKind::LayoutChanged, None),
    (ChangeKind::AddedRowsDiffer, Some(Severity::Major)),
    (ChangeKind::RowsDuplicated, Some(Severity::Major)),
    (ChangeKind::ValuesMisjoined, Some(Severity::Major)),
    (ChangeKind::LabelsRecoded, Some(Severity::Major)),
    (ChangeKind::HistoryLost, Some(Severity::Major)),
    (ChangeKind::SeriesLost, Some(Severity::Major)),
    (ChangeKind::ColumnEmptied, Some(Severity::Major)),
    (ChangeKind::WindowMoved, Some(Severity::Minor)),
    (ChangeKind::PrecisionLost, Some(Severity::Minor)),
];

fn pair(kind: ChangeKind) -> [PathBuf; 2] {
    let extension = if kind == ChangeKind::NullabilityRelaxed { "parquet" } else { "csv" };
    ["old", "new"].map(|side| fixture(&format!("findings/{kind}/{side}.{extension}")))
}

fn is_of_contracts(kind: &ChangeKind) -> bool {
    fixture(&format!("findings/{kind}/old.yml")).exists()
}

fn of_data() -> impl Iterator<Item = &'static ChangeKind> {
    ChangeKind::ALL.iter().filter(|kind| !is_of_contracts(kind))
}

#[test]
fn each_pair_of_contracts_shows_its_finding() {
    for kind in ChangeKind::ALL.iter().filter(|kind| is_of_contracts(kind)) {
        let folder = Folder::copy_of(&format!("findings/{kind}"));
        assert!(folder.run("contract diff old.yml new.yml").out.contains(kind.id()));
        assert!(folder.run("contract diff new.yml new.yml").ok().starts_with("NO BUMP"));
    }
}

#[test]
fn each_pair_shows_its_finding() {
    let mut told = String::new();
    for kind in of_data() {
        let needs_a_key = matches!(kind, ChangeKind::RowsModified | ChangeKind::RowsReplaced | ChangeKind::RowsCleaned);
        let ([old, new], options) = (pair(*kind), keyed(if needs_a_key { &["id"] } else { &[] }));
        let report = analyze(old, new, &options).unwrap();
        let finding = report
            .findings()
            .iter()
            .find(|finding| finding.change().kind() == *kind)
            .unwrap_or_else(|| panic!("no {kind} in {report}"));
        let (_, bump) = BUMPS.iter().find(|(known, _)| known == kind).unwrap_or_else(|| panic!("add {kind} to BUMPS"));
        assert_eq!(report.bump(), *bump, "{report}");
        told += &format!("{kind}: {:?}\n  {}\n", kinds(&report), finding.change().description());
    }
    insta::assert_snapshot!(told);
}

#[test]
fn no_file_differs_from_itself() {
    for file in of_data().flat_map(|kind| pair(*kind)) {
        assert_same(&analyze(&file, &file, &Options::default()).unwrap());
    }
}

#[test]
fn stored_profiles_give_the_findings_of_their_data_as_two_samples() {
    let mut options = Options::default();
    options.update = Some(UpdateKind::Sample);
    // The cell that retypes a column is a raw value, which a profile does not keep.
    for kind in of_data().filter(|kind| **kind != ChangeKind::TypeChangedIncompatible) {
        let [old, new] = pair(*kind);
        let stored = [&old, &new].map(|file| Profile::from_json(&profile(file, &options).unwrap().to_json()).unwrap());
        assert_eq!(
            compare(&stored[0], &stored[1], &options).unwrap().findings(),
            analyze(old, new, &options).unwrap().findings()
        );
    }
}

#[test]
fn one_cause_is_one_line_of_the_changelog() {
    let [old, new] = pair(ChangeKind::ValuesRescaled);
    let report = analyze(old, new, &Options::default()).unwrap();
    assert_eq!(kinds(&report), ["values_rescaled", "distribution_shift"]);
    assert!(report.changelog_entry().unwrap().ends_with("### Major\n- Column 'amount' was multiplied by 100\n"));
}

#[test]
fn an_effect_still_counts_when_its_cause_is_ignored() {
    let [old, new] = pair(ChangeKind::ValuesRescaled);
    let rules = datasemver::Rules::from_yaml("extends: default\nignore: [values_rescaled]").unwrap();
    let report = analyze(old, new, &Options::default()).unwrap().reclassify(&rules);
    assert_eq!(report.bump(), Some(Severity::Major));
    assert!(report.changelog_entry().unwrap().contains("shifted in distribution"));
}

fn column(values: impl Iterator<Item = String>) -> String {
    values.fold("x\n".into(), |text, value| text + &value + "\n")
}

#[test]
fn a_rounded_unit_conversion_is_a_rescale() {
    let miles = |factor: f64| column((1..300).map(|n| format!("{:.1}", f64::from(n * n % 977 + 3) * factor)));
    let report = Folder::new().compare(miles(1.0), miles(1.609_344), &Options::default());
    assert!(report.findings()[0].change().description().contains("multiplied by 1.609"), "{report}");
}

#[test]
fn lost_zeros_and_new_pairings_are_never_identical() {
    let folder = Folder::new();
    assert_eq!(
        kinds(&folder.compare("zip\n01234\n54321\n", "zip\n1234\n54321\n", &Options::default())),
        ["type_changed_incompatible"]
    );
    assert_eq!(kinds(&folder.compare("a,b\nx,p\ny,q\n", "a,b\nx,q\ny,p\n", &Options::default())), ["values_changed"]);
}

#[test]
fn booleans_widened_to_integers_lose_no_label() {
    let flags = |words: [&str; 2], rows| column((0..rows).map(|n: usize| words[n % 2].to_owned()));
    let report = Folder::new().compare(flags(["false", "true"], 100), flags(["0", "1"], 102), &Options::default());
    assert_eq!(kinds(&report), ["row_count_increased", "type_changed_compatible"]);
}
