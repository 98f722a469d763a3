use crate::support::Folder;

#[test]
fn the_rules_reference_is_current() {
    let tables = Folder::new().run("explain --markdown").ok();
    let page = include_str!("../../docs/rules.md").replace("\r\n", "\n");
    assert!(page.ends_with(&tables), "end docs/rules.md with the output of `datasemver explain --markdown`");
}

#[test]
fn the_readme_shows_real_output() {
    let report = Folder::with_orders().run("diff v1.csv v2.csv -c 1.4.2").ok();
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    assert!(readme.contains(report.split("\n\nColumns").next().unwrap().split_once("\n\n").unwrap().1));
}
