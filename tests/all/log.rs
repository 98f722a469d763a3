//! `datasemver log`, on repositories that each test makes.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{Folder, Run};

struct Repository(Folder);

impl Repository {
    fn new() -> Self {
        let folder = Folder::new();
        folder.shell("git init --quiet --initial-branch main");
        Self(folder)
    }

    /// Runs the script, and commits what it did on that day of January.
    fn commit(&self, day: u32, script: &str) {
        let date = format!("2025-01-{day:02}T12:00:00Z");
        self.0.shell(&format!("{script}\ngit add --all; GIT_COMMITTER_DATE={date} git commit --quiet --message m"));
    }

    fn save(&self, day: u32, path: &str, content: impl AsRef<[u8]>) {
        self.0.write(path, content);
        self.commit(day, "");
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.0.bash(&format!("datasemver {arguments}")))
    }

    fn log(&self, arguments: &str) -> Value {
        self.run(&format!("log --json {arguments}")).json()
    }

    /// `BUMP VERSION` for each, the oldest first. The status stands in for a missing bump.
    fn steps(&self, arguments: &str) -> Vec<String> {
        let step = |entry: &Value| {
            let verdict = entry["bump"].as_str().or(entry["status"].as_str()).unwrap();
            format!("{verdict} {}", entry["version"].as_str().unwrap_or("-"))
        };
        self.log(arguments)["versions"].as_array().unwrap().iter().rev().map(step).collect()
    }
}

/// A row for each of `days`, from the start of 2020.
fn prices(days: std::ops::Range<i64>, with_shop: bool) -> String {
    let mut text = String::from(if with_shop { "day,price,shop\n" } else { "day,price\n" });
    for day in days {
        let date = jiff::civil::date(2020, 1, 1) + jiff::Span::new().days(day);
        let shop = if with_shop { [",north", ",south"][day as usize % 2] } else { "" };
        writeln!(text, "{date},{}.5{shop}", 100 + day * 37 % 23).unwrap();
    }
    text
}

fn growing() -> Repository {
    let repository = Repository::new();
    for (day, rows, with_shop) in [(1, 200, true), (2, 220, true), (3, 240, true), (4, 240, false)] {
        repository.save(day, "p.csv", prices(0..rows, with_shop));
    }
    repository
}

#[test]
#[ignore = "needs git"]
fn each_verdict_is_that_of_diff() {
    let table = |rows: u32, row: &dyn Fn(u32) -> String| {
        (1..=rows).fold(String::from("id,when,code,amount\n"), |text, id| format!("{text}{id},{}\n", row(id)))
    };
    // The second, fourth and sixth are read otherwise beside the one before, and must not be beside the one after.
    let versions = [
        table(60, &|id| format!("{:02}/03/2024,{id},{id}.5", id % 28 + 1)),
        table(60, &|id| format!("{:02}/03/2024,{id},{id}.5", id % 12 + 1)),
        table(60, &|id| format!("{:02}/{:02}/2024,0{id},{id}.5", id % 12 + 1, id % 28 + 1)),
        table(60, &|id| format!("{:02}/03/2024,{id},{id}.5", id % 12 + 1)),
        table(70, &|id| format!("{:02}/03/2024,{id},{id}.5", id % 12 + 1)),
        table(70, &|id| format!("{:02}/03/2024,{id},{id}500", id % 12 + 1)),
        table(70, &|id| format!("{:02}/03/2024,{id},{}500", id % 12 + 1, id.max(3))),
        table(30, &|id| format!("{:02}/03/2024,{id},{}500", id % 12 + 1, id.max(3))),
    ];
    let repository = Repository::new();
    for (day, version) in (1..).zip(&versions) {
        repository.save(day, "t.csv", version);
    }
    for options in ["", "--key id", "--update sample", "--rules strict --where 'id > 5'", "--schema-only"] {
        let log = repository.log(&format!("t.csv {options}"));
        let changelog = repository.run(&format!("log t.csv --changelog {options}")).ok();
        let entries = log["versions"].as_array().unwrap();
        assert_eq!(entries.len(), versions.len());
        for pair in entries.windows(2) {
            let [new, old] = [0, 1].map(|side| pair[side]["commit"].as_str().unwrap());
            let diff = format!("diff git:{old}:t.csv git:{new}:t.csv {options} --json -o entry.md");
            assert_eq!(pair[0]["bump"], repository.run(&diff).json()["bump"], "{diff}");
            if !pair[0]["bump"].is_null() {
                let changes = repository.0.shell("tail -n +4 entry.md; rm entry.md");
                let [version, date] = ["version", "date"].map(|key| pair[0][key].as_str().unwrap());
                assert!(
                    changelog.contains(&format!("## [{version}] - {date}\n{changes}")),
                    "{diff}\n{changes}\n{changelog}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs git"]
fn it_ends_with_the_refusals_and_settings_that_can_be_pasted() {
    let repository = growing();
    let steps = ["first 1.0.0", "minor 1.1.0", "minor 1.2.0", "major 2.0.0"];
    assert_eq!(repository.steps("p.csv"), steps);
    let text = repository.run("log p.csv").ok();
    assert!(text.contains("2025-01-04  major  2.0.0  Column 'shop' was removed"), "{text}");
    assert!(text.contains("--fail-on major would have refused 1 of 3 changes."), "{text}");
    assert_eq!(repository.log("p.csv --fail-on minor")["gate"]["refused"], 3);
    assert!(repository.run("log p.csv --format md").ok().contains("| 2025-01-04 | major | 2.0.0 | Column 'shop'"));
    assert_eq!(repository.log("p.csv")["suggested"], json!({"key": ["day"], "update": "append"}));

    repository.0.write("datasemver.toml", text.split_once("datasemver.toml:\n").unwrap().1);
    assert_eq!(repository.steps("p.csv"), steps);
    assert_eq!(repository.log("p.csv")["suggested"], json!({"key": null, "update": null}));
    repository.0.shell("echo 'rules = \"lenient\"' >>datasemver.toml");
    assert_eq!(repository.steps("p.csv")[3], "minor 1.3.0");
}

#[test]
#[ignore = "needs git"]
fn one_version_against_a_setting_withholds_it() {
    let repository = growing();
    repository.save(5, "p.csv", prices(20..260, false));
    assert_eq!(repository.log("p.csv")["suggested"], json!({"key": ["day"], "update": null}));
    repository.commit(6, "echo 2020-03-01,7.5 >>p.csv");
    assert_eq!(repository.log("p.csv")["suggested"]["key"], Value::Null);
}

#[test]
#[ignore = "needs git"]
fn a_limit_changes_no_number() {
    let repository = growing();
    for limit in ["-n 2", "--since 2025-01-03", "HEAD~2..", "HEAD~2..HEAD"] {
        assert_eq!(repository.steps(&format!("p.csv {limit}")), ["minor 1.2.0", "major 2.0.0"], "{limit}");
    }
    assert_eq!(repository.steps("p.csv HEAD~2"), ["first 1.0.0", "minor 1.1.0"]);
    assert_eq!(repository.steps("p.csv -n 1 --current-version 7.1.0"), ["major 8.0.0"]);
    assert!(repository.steps("p.csv --since 2030-01-01").is_empty());
    repository.run("log p.csv --since lately").refused("is not a date");
    repository.run("log p.csv nowhere..").refused("no revision 'nowhere'");
    repository.run("log q.csv").refused("no commit has this path");
    repository.run("log p.csv --key dya").refused("'dya'");
}

#[test]
#[ignore = "needs git"]
fn recorded_versions_and_acceptances_count_even_from_a_later_commit() {
    let repository = Repository::new();
    repository.0.write("p.csv.version", "3.0.0");
    repository.save(1, "p.csv", prices(0..200, true));
    repository.save(2, "p.csv", prices(0..200, false));
    repository.save(3, "p.csv.version", "3.1.0");
    repository.save(4, "p.csv", prices(0..220, false));
    assert_eq!(repository.steps("p.csv"), ["first 3.0.0", "major 3.1.0", "minor 3.2.0"]);
    assert_eq!(repository.log("p.csv")["versions"][1]["deserved"], "4.0.0");
    assert!(repository.run("log p.csv").ok().contains("3.2.0*"));

    repository.save(5, "p.csv", prices(0..220, false).replace("price", "cost"));
    let diff = repository.run("diff git:HEAD~1:p.csv p.csv --json").json();
    let id = diff["classified"][0]["id"].as_str().unwrap();
    repository.commit(6, &format!("datasemver accept git:HEAD~1:p.csv p.csv {id} --reason unused"));
    assert_eq!(repository.steps("p.csv -n 1"), ["patch 3.2.1"]);
}

#[test]
#[ignore = "needs git"]
fn renames_damage_deletion_and_the_working_tree_are_followed() {
    let repository = Repository::new();
    repository.save(1, "old.csv", "id,name\n1,a\n2,b\n");
    repository.commit(2, "git mv old.csv t.csv");
    repository.save(3, "t.csv", "id,name\n1,\"a");
    repository.commit(4, r#"rm t.csv; printf '{"id":1,"name":"a"}\n{"id":2,"name":"b"}\n' >t.jsonl"#);
    repository.commit(5, "git rm --quiet t.jsonl");
    repository.commit(6, "git checkout HEAD~1 -- t.jsonl");
    repository.0.write("t.jsonl", "{\"id\":1}\n{\"id\":2}\n");
    assert_eq!(
        repository.steps("t.jsonl"),
        [
            "first 1.0.0",
            "compared 1.0.0",
            "unreadable -",
            "compared 1.0.0",
            "major 2.0.0",
            "compared 2.0.0",
            "major 3.0.0"
        ]
    );
    let log = repository.log("t.jsonl");
    assert_eq!(log["versions"][0]["commit"], Value::Null);
    assert_eq!(log["versions"][5]["summary"], "Renamed from 'old.csv'. The data is identical");
    assert_eq!(repository.steps("t.jsonl HEAD~3..HEAD~2 -c 5.0.0"), ["compared 5.0.0"]);
}

#[test]
#[ignore = "needs git"]
fn a_merge_is_one_change_and_a_shallow_clone_is_told() {
    let repository = growing();
    repository.0.shell("git checkout --quiet -b work");
    repository.save(5, "p.csv", prices(0..10, false));
    repository.save(6, "p.csv", prices(0..260, false));
    repository.0.shell("git checkout --quiet main; git merge --quiet --no-ff work --message m");
    assert_eq!(repository.steps("p.csv")[3..], ["major 2.0.0", "minor 2.1.0"]);
    assert_eq!(repository.log("p.csv")["notes"], json!([]));

    repository.0.shell("git clone --quiet --depth 2 file://$PWD clone");
    assert_eq!(repository.steps("clone/p.csv"), ["first 1.0.0", "minor 1.1.0"]);
    assert!(repository.log("clone/p.csv")["notes"][0].as_str().unwrap().contains("git fetch --unshallow"));
}

#[test]
#[ignore = "needs git"]
fn folders_patterns_links_and_lfs_have_histories() {
    let repository = Repository::new();
    repository.0.shell("ln -s a/part-0.csv link.csv");
    repository.save(1, "a/part-0.csv", prices(0..200, true));
    repository.save(2, "a/part-0.csv", prices(0..220, true));
    repository.save(3, "a/part-1.csv", prices(220..240, true));
    assert_eq!(repository.steps("'a/part-*.csv'"), ["first 1.0.0", "minor 1.1.0", "minor 1.2.0"]);
    assert_eq!(repository.steps("link.csv"), ["first 1.0.0", "minor 1.1.0"]);
    repository.commit(4, "git mv a b");
    assert_eq!(repository.steps("b/"), ["first 1.0.0", "minor 1.1.0", "minor 1.2.0", "compared 1.2.0"]);

    for (day, digit, rows) in [(5, "a", Some(200)), (6, "b", None), (7, "c", Some(220))] {
        let (hash, pair) = (digit.repeat(64), digit.repeat(2));
        if let Some(rows) = rows {
            repository.0.write(&format!(".git/lfs/objects/{pair}/{pair}/{hash}"), prices(0..rows, true));
        }
        repository.save(
            day,
            "l.csv",
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 1\n"),
        );
    }
    assert_eq!(repository.steps("l.csv"), ["first 1.0.0", "unreadable -", "minor 1.1.0"]);
}

#[test]
#[ignore = "needs git"]
fn each_sheet_has_its_own_history() {
    let repository = Repository::new();
    for (day, heading) in [(1, "price"), (2, "cost")] {
        let mut book = rust_xlsxwriter::Workbook::new();
        for (sheet, heading) in [("A", "price"), ("B", heading)] {
            let sheet = book.add_worksheet().set_name(sheet).unwrap();
            sheet.write(0, 0, heading).unwrap().write_column(1, 0, [1, 2, 3]).unwrap();
        }
        repository.save(day, "b.xlsx", book.save_to_buffer().unwrap());
    }
    assert_eq!(repository.steps("b.xlsx#A"), ["first 1.0.0", "compared 1.0.0"]);
    assert_eq!(repository.steps("b.xlsx#B"), ["first 1.0.0", "major 2.0.0"]);
    assert!(repository.run("log b.xlsx").ok().contains("one of 2 sheets"));
}

#[test]
#[ignore = "needs git"]
fn git_is_not_started_for_each_version_or_part() {
    let repository = growing();
    let processes = |command: &str| {
        let script = format!(
            "GIT_TRACE=$PWD/.git/trace datasemver {command} >/dev/null; grep -c built-in .git/trace; rm .git/trace"
        );
        repository.0.shell(&script)
    };
    assert_eq!(processes("log p.csv HEAD"), processes("log p.csv HEAD~3"));

    let with_parts = |count: u32| {
        repository
            .commit(9, &format!("mkdir -p d; for n in $(seq {count}); do printf 'id\\n%s\\n' $n >d/part-$n.csv; done"));
        processes("diff git:HEAD:d d")
    };
    assert_eq!(with_parts(2), with_parts(20));
}

#[test]
#[ignore = "needs git"]
fn a_long_history_has_no_seam() {
    let repository = Repository::new();
    let mut expected = vec!["first 1.0.0".to_owned()];
    repository.save(1, "p.csv", prices(0..40, false));
    for minor in 1..32 {
        // The second half starts after this one.
        if minor == 15 {
            repository.save(1, "p.csv", "day,price\n1,\"");
            expected.push("unreadable -".into());
        }
        repository.save(1, "p.csv", prices(0..40 + minor * 5, false));
        expected.push(format!("minor 1.{minor}.0"));
    }
    assert_eq!(repository.steps("p.csv"), expected);
}

#[test]
#[ignore = "needs git"]
fn a_changelog_has_no_number_that_a_later_release_passed_over() {
    let repository = Repository::new();
    repository.commit(1, "printf 'a\\n1\\n' >t.csv; echo 1.0.0 >t.csv.version");
    repository.save(2, "t.csv", "a,b\n1,2\n");
    repository.save(3, "t.csv", "a,b,c\n1,2,3\n");
    repository.commit(4, "printf 'a,b,c,d\\n1,2,3,4\\n' >t.csv; echo 1.1.0 >t.csv.version");
    let changelog = repository.run("log t.csv --changelog").ok();
    let headings: Vec<_> = changelog.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings, ["## [1.1.0] - 2025-01-04", "## [1.0.0] - 2025-01-01"]);
    assert!(["'b'", "'c'", "'d'"].iter().all(|column| changelog.contains(column)), "{changelog}");
}

#[test]
#[ignore = "needs git"]
fn a_suggested_path_starts_at_the_settings() {
    let repository = Repository::new();
    repository.0.write("datasemver.toml", "");
    for day in 1..4 {
        let rows: String = (0..day * 50).map(|id| format!("{id},{}\n", id * 37 % 11)).collect();
        repository.save(day, "data/t.csv", format!("id,n\n{rows}"));
    }
    let log = repository.0.shell("cd data; datasemver log ./t.csv");
    assert!(log.contains("path = \"data/t.csv\""), "{log}");
}
