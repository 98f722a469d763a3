//! `datasemver release`.

use serde_json::{Value, json};

use crate::support::{Folder, Run};

const FIRST: &str = "id,name\n1,a\n2,b\n3,c\n";
const WIDER: &str = "id,name,fax\n1,a,x\n2,b,y\n3,c,z\n";
const NARROWER: &str = "id\n1\n2\n3\n";
const COMMIT: &str = "git add --all; git commit --quiet --message next";

fn released(content: &str) -> Folder {
    let folder = Folder::new();
    folder.write("o.csv", content);
    folder.run("release o.csv").ok();
    folder
}

fn committed(content: &str) -> Folder {
    let folder = released(content);
    folder.shell(&format!("git init --quiet --initial-branch main; {COMMIT}"));
    folder
}

/// The first dataset of the outcome.
fn release(folder: &Folder, content: &str) -> Value {
    folder.write("o.csv", content);
    folder.run("release o.csv --json").json()["datasets"][0].take()
}

fn every_file(folder: &Folder) -> String {
    folder.shell("find . -name .git -prune -o -type f -exec cksum {} + | sort")
}

#[test]
fn each_change_is_counted_once_without_git() {
    let folder = released(FIRST);
    for (content, version) in [(FIRST, "1.0.0"), (WIDER, "1.1.0"), (NARROWER, "2.0.0")] {
        assert_eq!(release(&folder, content)["next_version"], version);
        let before = every_file(&folder);
        assert_eq!(folder.run("release --json").json()["datasets"][0]["status"], "unchanged");
        assert_eq!(every_file(&folder), before);
        assert_eq!(folder.read("o.csv.version"), format!("{version}\n"));
        assert_eq!(folder.read("o.CHANGELOG.md").matches(&format!("## [{version}]")).count(), 1);
        assert_eq!(folder.run("diff o.profile.json o.csv --json").json()["identical"], true);
    }
}

#[test]
fn a_release_is_not_narrowed_for_once() {
    let folder = released(WIDER);
    folder.write("o.csv", FIRST);
    let before = every_file(&folder);
    for narrowing in ["--columns id,name", "--where id>1"] {
        folder.run(&format!("release o.csv {narrowing}")).refused("that the last one covered");
    }
    assert_eq!(every_file(&folder), before);
    assert_eq!(release(&folder, FIRST)["next_version"], "2.0.0");

    folder.write("p.csv", WIDER);
    for _ in 0..2 {
        folder.run("release p.csv --columns id,name").ok();
    }
    folder.run("release p.csv --columns id").refused("that the last one covered");
}

#[test]
#[ignore = "needs git"]
fn the_last_release_is_not_the_last_commit() {
    let folder = committed(FIRST);
    let first = folder.shell("git rev-parse HEAD");
    folder.write("o.csv", NARROWER);
    // A profile that is made by hand takes the sidecar's version, and is no release.
    folder.shell(&format!("{COMMIT}; datasemver profile o.csv; {COMMIT}"));
    let outcome = release(&folder, NARROWER);
    assert_eq!((&outcome["next_version"], &outcome["commit"]), (&json!("2.0.0"), &json!(first.trim())));

    // That release is not committed, but its data is.
    let outcome = release(&folder, FIRST);
    assert_eq!(outcome["next_version"], "2.1.0");
    assert!(outcome["commit"].is_string());
}

#[test]
#[ignore = "needs git"]
fn a_version_without_a_profile_is_found_in_its_commit() {
    let folder = Folder::new();
    folder.write("o.csv", FIRST);
    folder.shell(&format!("git init --quiet; echo 3.1.4 >o.csv.version; {COMMIT}"));
    folder.write("o.csv", WIDER);
    folder.shell(COMMIT);
    assert_eq!(release(&folder, WIDER)["next_version"], "3.2.0");
}

#[test]
#[ignore = "needs git"]
fn a_version_that_went_to_other_data_is_not_given_again() {
    let folder = committed(FIRST);
    folder.write("o.csv", NARROWER);
    folder.shell(&format!("datasemver git --base HEAD --write-version; {COMMIT}"));
    assert_eq!(release(&folder, "id,fax\n1,x\n2,y\n3,z\n")["next_version"], "2.1.0");
    let changelog = folder.read("o.CHANGELOG.md");
    let (later, earlier) = changelog.split_once("## [2.0.0]").unwrap();
    assert!(later.contains("## [2.1.0]") && earlier.contains("'name' was removed"), "{changelog}");
}

#[test]
#[ignore = "needs git"]
fn a_version_that_was_too_low_hides_no_break() {
    let folder = committed(FIRST);
    folder.write("o.csv", NARROWER);
    folder.shell(&format!("echo 1.1.0 >o.csv.version; {COMMIT}"));
    folder.write("o.csv", "id\n1\n2\n3\n4\n");
    assert_eq!(folder.run("release o.csv --fail-on major").code, 1);
    assert_eq!(folder.run("release o.csv --json").json()["datasets"][0]["next_version"], "2.0.0");
}

#[test]
fn a_renamed_dataset_does_not_start_afresh() {
    let folder = released(WIDER);
    folder.shell("rm o.csv");
    folder.write("other.csv", "a,b\n1,2\n");
    folder.run("release other.csv").ok();
    folder.write("p.csv", FIRST);
    folder.run("release p.csv").refused("looks like 'o.csv'");
    folder.shell("for file in o.*; do mv $file p${file#o}; done");
    assert_eq!(folder.run("release p.csv --json").json()["datasets"][0]["next_version"], "2.0.0");
}

#[test]
fn a_version_that_was_raised_by_hand_stays() {
    for (by_hand, content, version) in
        [("5.0.0", WIDER, "5.0.0"), ("1.0.1", NARROWER, "2.0.0"), ("1.2.0", FIRST, "1.2.0")]
    {
        let folder = released(FIRST);
        folder.write("o.csv.version", by_hand);
        assert_eq!(release(&folder, content)["next_version"], version);
        assert!(folder.read("o.CHANGELOG.md").contains(&format!("## [{version}]")));
    }
}

#[test]
fn a_change_without_a_bump_renews_the_profile() {
    let folder = released(FIRST);
    folder.write("rules.yaml", "extends: default\nignore: [column_added]\n");
    folder.write("o.csv", WIDER);
    assert!(folder.run("release -r rules.yaml").ok().contains("no rule counts that"));
    assert_eq!(folder.read("o.csv.version"), "1.0.0\n");
    assert_eq!(folder.run("diff o.profile.json o.csv --json").json()["identical"], true);
}

#[test]
fn nothing_is_written_unless_all_can_be() {
    let folder = released(FIRST);
    folder.write("o.csv", NARROWER);
    folder.write("damaged.csv", "a,b\n1,\"2\n");
    folder.write("p.csv", FIRST);
    folder.write("p.CHANGELOG.md", b"#\0 \0");
    folder.write("o.tsv", "a\tb\n1\t2\n");
    folder.write("parts/a.csv", FIRST);
    folder.run("release parts").ok();
    let before = every_file(&folder);
    folder.run("release parts/a.csv").refused("a part of 'parts'");
    folder.run("release parts/*.csv").refused("name its folder");
    folder.run("release o.csv damaged.csv").refused("damaged.csv");
    folder.run("release o.csv p.csv").refused("UTF-8");
    folder.run("release o.csv -o p.csv").refused("holds data");
    folder.run("release parts -o parts/log.csv").refused("a part of");
    folder.run("release o.csv --consumer finance").refused("leave out --consumer");
    folder.run("release o.tsv").refused("would share 'o.profile.json'");
    folder.run("release o.csv o.tsv").refused("would share 'o.profile.json'");
    assert!(folder.run("release o.csv --dry-run").ok().contains("would write o.csv.version"));
    assert_eq!(folder.run("release o.csv --fail-on major").code, 1);
    assert_eq!(every_file(&folder), before);
}

#[test]
fn a_broken_contract_refuses() {
    let folder = released(FIRST);
    folder.run("contract init o.csv -o o.yml").ok();
    folder.write("datasemver.toml", "[datasets.o]\npath = 'o.csv'\ncontract = 'o.yml'\n");
    folder.write("o.csv", NARROWER);
    let run = folder.run("release");
    assert!(run.code == 1 && run.err.contains("a contract is broken"), "{run:?}");
    assert_eq!(folder.read("o.csv.version"), "1.0.0\n");
}

#[test]
fn a_shared_changelog_names_each_dataset() {
    let folder = Folder::new();
    folder.write("a.csv", FIRST);
    folder.write("data/b/part-0.csv", FIRST);
    folder.write(
        "datasemver.toml",
        "changelog = 'NEWS.md'\n[datasets.a]\npath = 'a.csv'\n[datasets.b]\npath = 'data/b'\n",
    );
    folder.shell(
        "datasemver release; cp data/b/part-0.csv data/b/part-1.csv; cd data; datasemver release b; datasemver release",
    );
    let changelog = folder.read("NEWS.md");
    let headings: Vec<_> = changelog.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings[1..], ["## [1.0.0] - 2026-01-01 - data/b", "## [1.0.0] - 2026-01-01 - a.csv"]);
    assert!(headings[0].ends_with(" - data/b"));
}

#[test]
fn runs_at_once_make_one_release() {
    let folder = released(FIRST);
    folder.write("o.csv", WIDER);
    let printed = folder.shell("for run in 1 2 3 4 5 6; do datasemver release o.csv 2>&1 & done; wait");
    assert_eq!(
        (printed.matches("wrote o.csv.version").count(), printed.matches("stays 1.1.0").count()),
        (1, 5),
        "{printed}"
    );
}

#[test]
#[ignore = "needs git"]
fn an_acceptance_moves_into_the_profile_and_still_passes_the_gate() {
    let folder = committed(WIDER);
    folder.shell("git switch --quiet --create work");
    folder.write("o.csv", FIRST);
    let refused = folder.run("release --fail-on major");
    let accept = refused.err.lines().last().unwrap().replace("WHY", "Nobody reads it");
    folder.shell(&format!("{accept}; datasemver release --fail-on major; {COMMIT}"));
    assert_eq!(folder.read("o.csv.version"), "1.0.1\n");
    assert!(!folder.path("o.csv.accepted.toml").exists());
    assert!(folder.read("o.CHANGELOG.md").contains("Nobody reads it"));

    let gate = Run::of(&mut folder.bash("datasemver git --base main --fail-on major --allow-declared --json")).json();
    assert_eq!(gate["datasets"].as_array().unwrap().len(), 1);
    assert_eq!(gate["datasets"][0]["acceptances"][0]["reason"], "Nobody reads it");
}

#[test]
fn a_named_file_keeps_the_acceptances_that_were_not_used() {
    let folder = released(WIDER);
    folder.write("o.csv", FIRST);
    let others = "acceptance_version = 1\n\n# Ask the owner first.\n[[accepted]]\nid = '0123abcd'\nreason = 'other'\n";
    folder.write("ok.toml", others);
    let id = folder.run("release --dry-run --json").json()["datasets"][0]["changes"][0]["id"].take();
    folder.run(&format!("accept {} --release --accepted ok.toml --reason unread", id.as_str().unwrap())).ok();
    folder.run("release --accepted ok.toml --fail-on major").ok();
    assert_eq!(folder.read("ok.toml").trim_end(), others.trim_end());
}

#[test]
#[ignore = "needs git"]
fn sheets_and_patterns_are_released_and_their_files_are_no_datasets() {
    let folder = committed(FIRST);
    let mut book = rust_xlsxwriter::Workbook::new();
    for name in ["Q1", "Q2"] {
        book.add_worksheet().set_name(name).unwrap().write_column(0, 0, ["name", "a", "b"]).unwrap();
    }
    book.save(folder.path("b.xlsx")).unwrap();
    folder.write("t-1.csv", FIRST);
    folder.run("release b.xlsx").refused("'b.xlsx#Q1', 'b.xlsx#Q2'");
    folder.run("release b.xlsx#Q2 t-*.csv").ok();

    let paths = |outcome: Value| -> Vec<Value> {
        outcome["datasets"].as_array().unwrap().iter().map(|dataset| dataset["path"].clone()).collect()
    };
    assert_eq!(paths(folder.run("release --json").json()), ["b.xlsx#Q2", "o.csv", "t-*.csv"]);
    assert_eq!(paths(folder.run("git --base HEAD --json").json()), ["b.xlsx", "t-1.csv"]);
}
