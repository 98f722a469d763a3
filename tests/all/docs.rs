use crate::support::Folder;

#[test]
fn the_rules_reference_is_current() {
    let tables = Folder::new().run("explain --markdown").ok();
    let page = include_str!("../../docs/rules.md").replace("\r\n", "\n");
    assert!(page.ends_with(&tables), "end docs/rules.md with the output of `datasemver explain --markdown`");
}

#[test]
fn the_readme_shows_real_output() {
    let folder = Folder::copy_of("orders");
    let report = folder.run("diff v1.csv bad-batch.csv -c 1.4.2").ok();
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    let shown = report.split("\n\nNotes").next().unwrap();
    assert!(readme.replace("fixtures/orders/", "").contains(shown), "{shown}");
    assert!(folder.run("diff v1.csv good-batch.csv -c 1.4.2").ok().starts_with("MINOR  1.4.2 → 1.5.0"));
}

#[test]
fn help_opens_with_the_options_that_most_people_need() {
    let help = Folder::new().run("diff --help").ok();
    let first = help.split_once("Options:").unwrap().1.split("\n\n").next().unwrap();
    assert!(first.trim_start().starts_with("-k, --key") && first.contains("--fail-on"), "{help}");
    assert!(!first.contains("--force") && help.find("Writing files:") < help.find("Trino:"), "{help}");
}

#[test]
fn the_man_page_is_current() {
    let page = include_str!("../../release/datasemver.1").replace("\r\n", "\n");
    assert!(page == Folder::new().run("man").ok(), "run `datasemver man >release/datasemver.1`");
}

/// Runs a page's console blocks in one shell. A command must print the lines that follow it, and
/// exit with 1 if one of them is a refusal and with 0 if not.
#[cfg(unix)]
fn follow(page: &str, setup: &str) {
    follow_in(&Folder::with_orders(), page, setup);
}

#[cfg(unix)]
fn follow_in(folder: &Folder, page: &str, setup: &str) {
    let blocks = page.split("```console\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    let steps: Vec<_> = blocks
        .flat_map(|block| block[2..].split("\n$ "))
        .map(|step| step.split_once('\n').unwrap_or((step, "")))
        .collect();
    let script: String = steps.iter().map(|(command, _)| format!("{command}\necho \"<exit $?>\"\n")).collect();
    let printed = folder.shell(&format!("set +e; exec 2>&1; {setup}\n{script}"));
    assert_eq!(printed.matches("<exit ").count(), steps.len());
    for ((command, expected), printed) in steps.iter().zip(printed.split_inclusive(">\n")) {
        let code = u8::from(expected.contains("refused: "));
        assert!(expected.lines().all(|line| printed.lines().any(|found| found == line)), "{command}\n{printed}");
        assert!(printed.ends_with(&format!("<exit {code}>\n")), "{command}\n{printed}");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn the_story_of_a_rename_can_be_followed() {
    follow(include_str!("../../docs/contracts.md"), "git init --quiet; cp v1.csv orders.csv");
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn the_way_to_a_gated_pull_request_can_be_followed() {
    follow(include_str!("../../docs/pull-requests.md"), "");
}

#[test]
#[cfg(unix)]
fn the_check_of_a_refactor_can_be_followed() {
    let folder = Folder::new();
    let prod = folder.path("prod.db");
    for (name, script) in [
        ("prod.db", include_str!("../../examples/refactor/prod.sql")),
        ("dev.db", include_str!("../../examples/refactor/dev.sql")),
    ] {
        let script = script.replace("prod.db", prod.to_str().unwrap());
        rusqlite::Connection::open(folder.path(name)).unwrap().execute_batch(&script).unwrap();
    }
    follow_in(&folder, include_str!("../../docs/refactor.md"), "");
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn the_six_releases_can_be_followed() {
    follow(include_str!("../../docs/versioning.md"), "");
}
