//! An acceptance covers one change, and no later one.

use serde_json::Value;

use crate::support::{Folder, Run, fixture};

/// `shift` is added to every temperature, after `factor`.
fn readings(factor: f64, shift: f64) -> String {
    let row = |id: u32| format!("{id},s{},{:.1}\n", id % 7, f64::from(id * 37 % 200) / 10.0 * factor + shift);
    format!("id,station,temperature\n{}", (0..400).map(row).collect::<String>())
}

fn with_shift() -> Folder {
    let folder = Folder::new();
    folder.write("old.csv", readings(1.0, 50.0));
    folder.write("new.csv", readings(1.0, 62.0));
    folder
}

fn ids(findings: &Value, severity: &str) -> Vec<String> {
    let of_severity = findings.as_array().unwrap().iter().filter(|finding| finding["severity"] == severity);
    of_severity.map(|finding| finding["id"].as_str().unwrap().to_owned()).collect()
}

fn major_ids(folder: &Folder, pair: &str) -> String {
    ids(&folder.run(&format!("diff {pair} --json")).json()["classified"], "major").join(" ")
}

/// The command of a refusal that holds `word`.
#[cfg(unix)]
fn way_out(refusal: &Run, word: &str) -> String {
    assert_eq!(refusal.code, 1, "{refusal:?}");
    let mut commands = refusal.err.lines().map(str::trim).filter(|line| line.starts_with("datasemver "));
    commands.find(|line| line.contains(word)).unwrap_or_else(|| panic!("{refusal:?}")).to_owned()
}

#[test]
fn an_accepted_finding_is_a_patch_and_shows_its_reason_everywhere() {
    let folder = with_shift();
    let majors = major_ids(&folder, "old.csv new.csv");
    Run::of(folder.command(&format!("accept old.csv new.csv {majors}")).args(["--reason", "a <hot> summer"])).ok();
    let report = folder.run("diff old.csv new.csv --json --fail-on major -o CHANGES.md").json();
    let accepted: Vec<&Value> =
        report["classified"].as_array().unwrap().iter().filter(|found| found["accepted"].is_object()).collect();
    assert!(
        accepted.iter().all(|found| found["severity"] == "patch" && found["accepted"]["reason"] == "a <hot> summer")
    );
    assert!(!accepted.is_empty());
    for (format, reason) in
        [("text", "a <hot> summer"), ("markdown", r"hot\> summer"), ("html", "a &lt;hot&gt; summer")]
    {
        let text = folder.run(&format!("diff old.csv new.csv --format {format}")).ok();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            (text.contains(reason) || format == "markdown" && text.contains("summer")) && text.contains(&majors[..8]),
            "{text}"
        );
    }
    assert!(folder.read("CHANGES.md").contains("### Accepted"));

    // From Fahrenheit to Celsius.
    folder.write("new.csv", readings(5.0 / 9.0, 10.0));
    assert_eq!(folder.run("diff old.csv new.csv --fail-on major").code, 1);
}

#[test]
fn an_id_follows_the_content_and_nothing_else() {
    let folder = with_shift();
    let id = major_ids(&folder, "old.csv new.csv");
    let text = folder.read("new.csv");
    let (header, rows) = text.split_once('\n').unwrap();
    folder.write("reversed.csv", format!("{header}\r\n{}", rows.lines().rev().collect::<Vec<_>>().join("\r\n")));
    folder.run("profile old.csv").ok();
    assert_eq!(major_ids(&folder, "old.csv reversed.csv -k id --rules default"), id);
    assert_eq!(major_ids(&folder, "old.profile.json new.csv"), id);
    folder.edit("new.csv", "\n0,s0,62.0", "\n0,s0,62.1");
    assert_ne!(major_ids(&folder, "old.csv new.csv"), id);
}

#[test]
fn nothing_is_recorded_without_a_reason_or_for_a_wrong_id() {
    let folder = with_shift();
    let id = major_ids(&folder, "old.csv new.csv");
    folder.run(&format!("accept old.csv new.csv {id}")).refused("--reason");
    folder.run(&format!("accept old.csv new.csv {id} --reason=")).refused("needs a reason");
    folder.run(&format!("accept old.csv new.csv {id} 00000000 --reason x")).refused(&id[..8]);
    folder.run("accept old.csv new.csv distribution_shift --reason x").refused("no finding's id");
    folder.run(&format!("accept old.csv new.csv {id} --reason x --accepted old.csv")).refused("old.csv");
    assert!(!folder.path("new.csv.accepted.toml").exists());

    folder.write(
        "new.csv.accepted.toml",
        format!("acceptance_version = 1\n[[accepted]]\nid = '{}'\nreason = ''", &id[..8]),
    );
    folder.run("diff old.csv new.csv").refused("needs a reason");
}

#[test]
fn accepting_again_keeps_the_file_and_its_comments() {
    let folder = with_shift();
    folder.write("new.csv.accepted.toml", "# ask the weather desk\r\nacceptance_version = 1\r\n");
    let command = format!("accept old.csv new.csv {} --reason", major_ids(&folder, "old.csv new.csv"));
    folder.run(&format!("{command} first")).ok();
    let written = folder.read("new.csv.accepted.toml");
    assert!(
        written.starts_with("# ask the weather desk\r\n") && written.contains("reason = \"first\"\r\n"),
        "{written}"
    );
    assert!(folder.run(&format!("{command} second")).ok().contains("already"));
    assert_eq!(folder.read("new.csv.accepted.toml"), written);
}

#[test]
#[cfg(unix)]
fn either_way_out_of_a_refusal_can_be_pasted() {
    for (word, gate) in [("accept", ""), ("--write-version", "--allow-declared")] {
        let folder = with_shift();
        std::fs::rename(folder.path("new.csv"), folder.path("it's $new.csv")).unwrap();
        let run = || {
            let mut command = folder.command(&format!("diff --json --fail-on major {gate} old.csv"));
            Run::of(command.args(["it's $new.csv", "--where", "station <> 's1'"]))
        };
        folder.shell(&way_out(&run(), word));
        run().ok();
    }
}

#[test]
#[cfg(unix)]
fn a_source_without_a_folder_has_its_acceptances_in_a_named_file() {
    let folder = Folder::new();
    let database = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    database
        .execute_batch("create table a (x, y); insert into a values (1, 2); create table b as select x from a")
        .unwrap();
    let pair = "sqlite:///a.db#a sqlite:///a.db#b";
    folder.run(&format!("accept {pair} {} --reason x", major_ids(&folder, pair))).refused("--accepted");
    folder.shell(&way_out(&folder.run(&format!("diff {pair} --fail-on major")), "accept"));
    folder.run(&format!("diff {pair} --fail-on major --accepted accepted.toml")).ok();
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn a_pull_request_lists_the_acceptances_that_it_adds() {
    let folder = Folder::new();
    folder.write("data/t.csv", readings(1.0, 50.0));
    folder.shell("git init --quiet -b main; git add .; git commit --quiet -m one; git switch --quiet -c work");
    folder.write("data/t.csv", readings(1.0, 62.0));
    folder.shell("git add .");
    folder.shell(&way_out(&folder.run("git --staged --fail-on major"), "accept").replace("WHY", "a heat wave"));
    // Only what is staged counts.
    assert_eq!(folder.run("git --staged --fail-on major").code, 1);
    folder.shell("git add .; git commit --quiet -m two");
    let report = folder.run("git --base main --to HEAD --fail-on major --format markdown").ok();
    assert!(report.split("**Acceptances**").nth(1).unwrap().contains("a heat wave"), "{report}");

    folder.write("data/t.csv", readings(1.0, 90.0));
    let later = folder.run("git --base HEAD --fail-on major --json");
    assert!(later.code == 1 && !later.out.contains("a heat wave"), "{later:?}");
}

#[test]
fn stored_acceptances_still_name_their_findings() {
    let folder = fixture("formats/acceptance-1");
    let report = datasemver::analyze(folder.join("old.csv"), folder.join("new.csv"), &Default::default()).unwrap();
    let accepted = report
        .findings()
        .iter()
        .filter_map(|finding| Some((finding.change().kind().id(), finding.accepted_because()?)));
    let accepted: Vec<_> = accepted.collect();
    assert!(accepted.contains(&("column_removed", "Nobody reads the \"fax\" column")), "{accepted:?}");
    assert!(accepted.contains(&("row_count_decreased", "The test accounts were taken out")), "{accepted:?}");
}
