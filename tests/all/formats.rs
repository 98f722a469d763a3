//! What users stored opens in every release. The samples under `fixtures/formats` never change.

use datasemver::{Options, Rules, analyze};

use crate::support::{Folder, assert_same, fixture, kinds};

#[test]
fn a_stored_profile_still_proves_its_data_identical() {
    let folder = fixture("formats/profile-1");
    assert_same(&analyze(folder.join("orders.profile.json"), folder.join("orders.csv"), &Options::default()).unwrap());
}

#[test]
fn a_profile_of_the_python_tool_raises_no_alarm_and_proves_nothing() {
    let folder = fixture("formats/profile-1");
    let report =
        analyze(folder.join("orders-0.8.2.profile.json"), folder.join("orders.csv"), &Options::default()).unwrap();
    assert_eq!((kinds(&report), report.identical()), (vec![], None));
}

#[test]
fn a_newer_profile_is_refused() {
    let folder = Folder::new();
    folder.write("a.profile.json", r#"{"profile_version": 2}"#);
    folder.run("diff a.profile.json a.profile.json").refused("upgrade");
}

#[test]
fn stored_rules_open_whole() {
    let path = fixture("formats/rules-1/rules.yaml");
    assert_ne!(Rules::load(&path).unwrap(), Rules::default());
    let listed = crate::support::Run::of(Folder::new().command("rules").arg(path)).ok();
    insta::assert_snapshot!(listed.split("ignore (from default)").next().unwrap(), @r"
    ignore
      - distribution_shift [loaded_at]
    major
      - row_count_decrease_greater_than > 5
      - nulls_introduced [order_id]
    minor
      - psi_greater_than > 0.1 [country]
    patch
      - column_added
    ");
}

#[test]
fn a_stored_version_is_continued() {
    let data = fixture("formats/version-1/data.csv");
    assert_eq!(analyze(&data, &data, &Options::default()).unwrap().current_version().to_string(), "1.4.2");
}

#[test]
fn a_profile_that_a_cluster_made_raises_no_alarm_and_proves_what_it_can() {
    let folder = Folder::copy_of("formats/profile-1");
    let report =
        analyze(folder.path("orders-trino.profile.json"), folder.path("orders.csv"), &Options::default()).unwrap();
    assert_eq!((kinds(&report), report.identical()), (vec![], None));
    assert_same(
        &analyze(
            folder.path("orders-trino.profile.json"),
            folder.path("orders-trino.profile.json"),
            &Options::default(),
        )
        .unwrap(),
    );
}
