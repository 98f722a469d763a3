//! A run over a repository accounts for every dataset: each is compared, proven unchanged, or an error.

use fastrand::Rng;

use crate::projects::lines;
use crate::support::{Folder, Run};

/// `good FILE` writes a table of two columns, `broken FILE` one that lacks the second, and `module PATH` makes that
/// folder a submodule.
const TOOLS: &str = r#"
good() { mkdir -p "$(dirname "$1")"; (echo id,amount; seq -f '%g,1.5' "${2:-1}" "${3:-20}") >"$1"; }
broken() { (echo id; seq 20) >"$1"; }
commit() { git add -A; git commit -qm change; }
module() {
  (cd "$1"; git init -q; commit)
  git -c protocol.file.allow=always submodule -q add "./$1" "$1"; git submodule -q absorbgitdirs 2>/dev/null
}
"#;

fn run(folder: &Folder, script: &str) {
    folder.shell(&format!("{TOOLS}\n{script}"));
}

/// A repository whose branch `main` has what `before` made. `change` runs on another branch.
fn changed(before: &str, change: &str) -> Folder {
    let folder = Folder::new();
    run(&folder, &format!("git init -q -b main\n{before}\ncommit; git switch -qc work\n{change}"));
    folder
}

fn gate(folder: &Folder, options: &str) -> Run {
    folder.run(&format!("git --base main --fail-on major --json {options}"))
}

#[track_caller]
fn assert_gate(before: &str, change: &str, code: i32, expected: &[&str]) {
    let run = gate(&changed(before, change), "");
    assert_eq!((run.code, lines(&run)), (code, expected.iter().map(ToString::to_string).collect()), "{run:?}");
}

const NAMED: &str = "printf '[datasets.o]\\npath = \"%s\"\\n' ";

#[test]
#[ignore = "needs git"]
fn submodules_and_links_are_followed() {
    let major = |path: &str| format!("{path} modified major 1.0.0");
    assert_gate("good sub/o.csv; module sub", "broken sub/o.csv", 1, &[&major("sub/o.csv")]);
    assert_gate("good sub/o.csv; module sub", "git rm -q sub", 1, &["sub/o.csv deleted major 1.0.0"]);
    assert_gate("good .a/o.csv; ln -s .a/o.csv o.csv", "broken .a/o.csv", 1, &[&major("o.csv")]);
    assert_gate("good .a/o.csv; mkdir .b; broken .b/o.csv; ln -s .a d", "ln -sfn .b d", 1, &[&major("d/o.csv")]);
    assert_gate("good .a/o.csv; ln -s .a/o.csv o.csv", "echo text >README.md", 0, &[]);
    assert_gate("ln -s /nowhere/1.csv o.csv", "ln -sf /nowhere/2.csv o.csv", 2, &["o.csv true"]);
}

#[test]
#[ignore = "needs git"]
fn a_submodule_that_is_not_at_hand_is_an_error_unless_it_is_ignored() {
    let change = "(cd sub; broken o.csv; commit); commit; git submodule -q deinit sub; rm -rf .git/modules";
    assert_gate("good sub/o.csv; module sub", change, 2, &["sub true"]);
    assert_gate("good sub/o.csv; module sub; echo 'ignore = [\"sub\"]' >datasemver.toml", change, 0, &[]);
}

#[test]
#[ignore = "needs git"]
fn a_named_dataset_that_git_cannot_see_is_an_error() {
    assert_gate(&format!("good b/o.csv; echo b >.gitignore; {NAMED} b/o.csv >datasemver.toml"), "", 2, &["o true"]);
    assert_gate(&format!("good o.dat; {NAMED} O.dat >datasemver.toml"), "broken o.dat", 2, &["o true"]);
    assert_gate(&format!("echo outs: >o.csv.dvc; {NAMED} o.csv >datasemver.toml"), "", 0, &["o false"]);
}

#[test]
#[ignore = "needs git"]
fn an_error_is_never_taken_for_no_table() {
    let pointer = "printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%064d\\nsize 9\\n'";
    assert_gate(&format!("{pointer} 1 >o.json"), &format!("{pointer} 2 >o.json"), 2, &["o.json true"]);
    assert_gate("echo '{\"rows\": [{\"a\": 1' >o.json", "echo '{\"rows\": [{\"b\"' >o.json", 2, &["o.json true"]);
    let package =
        |field: &str| format!("echo '{{\"authors\": [{{\"{field}\": 1}}, {{\"{field}\": 2}}]}}' >package.json");
    assert_gate(&package("name"), &package("mail"), 0, &["package.json false"]);
}

#[test]
#[ignore = "needs git"]
fn a_profile_is_compared_unless_it_is_of_the_folder_beside_it() {
    let profile = |table: &str| format!("{table} .git/x.csv; datasemver profile .git/x.csv -o x.profile.json");
    let expected = ["x.profile.json modified major 1.0.0"];
    assert_gate(&format!("good x/other.csv 5 9; {}", profile("good")), &profile("broken"), 1, &expected);
    let renew = "datasemver profile x -o x.profile.json";
    assert_gate(
        &format!("good x/a.csv; {renew}"),
        &format!("good x/b.csv 21 30; {renew}"),
        0,
        &["x modified minor 0.1.0"],
    );
}

#[test]
#[ignore = "needs git"]
fn a_change_cannot_relax_its_own_gate() {
    let before = format!(
        "good o.csv; echo 'extends: base.yml' >r.yml; echo 'extends: default' >base.yml
        {NAMED} o.csv >datasemver.toml; echo 'rules = \"r.yml\"' >>datasemver.toml"
    );
    for relax in [
        "echo 'ignore: [column_removed]' >>r.yml",
        "echo 'ignore: [column_removed]' >>base.yml",
        "sed -i.old s/r.yml/lenient/ datasemver.toml",
        "echo 'ignore = [\"o.csv\"]' >datasemver.toml",
    ] {
        let run = gate(&changed(&before, &format!("broken o.csv; {relax}")), "");
        assert_eq!((run.code, lines(&run)), (1, vec!["o.csv modified major 1.0.0".into()]), "{relax}");
        assert!(run.out.contains("judged under both"), "{relax}");
    }
    let folder = changed(&before, "broken o.csv; echo 'ignore: [column_removed]' >>r.yml; rm datasemver.toml");
    assert_eq!(gate(&folder, "--rules r.yml").code, 1);
    let merged = gate(&changed("good d/a.csv; good d/b.csv 21 900", "broken d/a.csv; echo 1.0.0 >d.version"), "");
    assert!(merged.code == 1 && lines(&merged).contains(&"d/a.csv modified major 1.0.0".into()), "{merged:?}");
}

#[test]
#[ignore = "needs git"]
fn a_changed_contract_goes_through_its_own_gate() {
    let before = format!("good o.csv; {NAMED} o.csv >datasemver.toml; echo 'contract = \"o.yml\"' >>datasemver.toml
        printf 'table: o\\nversion: 1\\ncolumns:\\n  - {{name: id, type: bigint}}\\n  - {{name: amount, type: double}}\\n' >o.yml");
    let gutted = changed(&before, "sed -i.old /amount/d o.yml").run("git --base main --json");
    assert!(gutted.code == 1 && gutted.err.contains("the contract 'o.yml' may not change"), "{gutted:?}");
    let withdrawn = changed(&before, "sed -i.old /contract/d datasemver.toml");
    assert_eq!([gate(&withdrawn, "").code, gate(&withdrawn, "--allow-declared").code], [1, 1]);
    let commented = gate(&changed(&before, "echo '# A remark.' >>o.yml"), "").json();
    assert_eq!(commented["contracts"], serde_json::json!([]));
}

#[test]
#[ignore = "needs git"]
fn staged_judges_the_next_commit_and_nothing_else() {
    let folder = Folder::new();
    let staged = || folder.run("git --staged --fail-on major --json");
    run(&folder, "git init -q -b main; good d/o.csv; git add -A");
    assert_eq!(lines(&staged()), ["d/o.csv added minor 0.1.0"]);
    run(&folder, "commit; echo 'a,\"' >scratch.csv; broken d/o.csv");
    assert_eq!((staged().code, lines(&staged())), (0, vec![]));
    run(&folder, "git add d; good d/o.csv");
    assert_eq!(staged().code, 1);

    run(&folder, "git reset -q --hard; git worktree add -qb other .linked; cd .linked; good d/o.csv 1 30; git add d");
    let mut in_hook = folder.command("git --staged --json");
    in_hook.current_dir(folder.path(".linked")).env("GIT_DIR", folder.path(".git/worktrees/-linked"));
    assert_eq!(lines(&Run::of(&mut in_hook)), ["d/o.csv modified minor 0.1.0"]);
}

#[test]
#[ignore = "needs git"]
fn the_same_rows_in_other_shards_are_no_change() {
    let before = "good d/train-00000-of-00002.csv 1 10; good d/train-00001-of-00002.csv 11 20; good d/test-00000-of-00001.csv 21 30";
    let one_shard = "rm d/train*; good d/train-00000-of-00001.csv";
    assert_gate(before, one_shard, 0, &["d/train-?????-of-*.csv unchanged null 0.0.0"]);
    assert_gate(before, "rm d/test*", 1, &["d/test-?????-of-*.csv deleted major 1.0.0"]);
    assert_gate("good d/train.csv", one_shard, 0, &["d/train-?????-of-*.csv renamed null 0.0.0"]);
}

#[test]
#[ignore = "needs git and Git LFS"]
fn lfs_content_is_found_in_a_storage_of_its_own() {
    let before = "git lfs install --local; git config lfs.storage elsewhere; git lfs track '*.csv'; good o.csv";
    assert_gate(before, "good o.csv 1 30", 0, &["o.csv modified minor 0.1.0"]);
}

#[test]
#[ignore = "needs git"]
fn the_repair_of_a_damaged_version_is_released_by_declaring_it() {
    let folder = changed("printf 'id,a\\n1,\"open\\n' >o.csv; echo 1.2.0 >o.csv.version", "good o.csv");
    let refused = gate(&folder, "--allow-declared");
    assert!(refused.code == 2 && refused.err.contains("write 2.0.0 to o.csv.version"), "{refused:?}");
    folder.write("o.csv.version", "2.0.0\n");
    assert_eq!([gate(&folder, "--allow-declared").code, gate(&folder, "").code], [0, 1]);
}

#[test]
#[ignore = "needs git"]
fn two_targets_may_not_be_one_file() {
    let folder = Folder::new();
    run(
        &folder,
        &format!(
            "good prod/o.csv; ln -s prod dev; printf '[targets]\\nprod = \"prod\"\\ndev = \"dev\"\\n' >datasemver.toml; {NAMED} o.csv >>datasemver.toml"
        ),
    );
    let run = folder.run("diff prod:dev");
    assert!(run.code == 2 && run.err.contains("both lead to"), "{run:?}");
}

/// A script that lays out one dataset at random, and one that drops a column of it.
fn random_dataset(name: &str, random: &mut Rng) -> (String, String) {
    let (dataset, parts): (String, Vec<String>) = match random.u8(..4) {
        0 => ("t".into(), vec!["t/day=1/a.csv".into(), "t/day=2/a.csv".into()]),
        1 => ("t".into(), vec!["t/part-0.csv".into(), "t/part-1.csv".into()]),
        2 => ("t-*.csv".into(), vec!["t-00000-of-00002.csv".into(), "t-00001-of-00002.csv".into()]),
        _ => ("t.csv".into(), vec!["t.csv".into()]),
    };
    let place = random.u8(..6);
    let is_linked = matches!(place, 1 | 2);
    let home = if is_linked { format!(".{name}") } else { name.to_owned() };
    let each = |command: &str| parts.iter().map(|part| format!("{command} {home}/{part}\n")).collect::<String>();
    let (mut before, mut change) = (each("good"), each("broken"));

    let is_in_a_module = matches!(place, 2 | 3);
    if is_in_a_module {
        before += &format!("module {home}\n");
        change += &format!("(cd {home}; commit)\n");
    }
    if is_linked {
        before += &format!("ln -s {home} {name}\n");
    }
    let is_ignored = place == 4;
    if is_ignored {
        before += &format!("echo /{name} >>.gitignore\n");
    } else if !is_in_a_module && random.u8(..3) == 0 {
        change += &format!("git mv {name} {name}-moved\n");
    }
    if is_ignored || random.bool() {
        before += &format!("printf '[datasets.{name}]\\npath = \"{name}/{dataset}\"\\n' >>datasemver.toml\n");
    }
    // No revision has an ignored file, so the settings are free to stop naming it.
    if !is_ignored && random.u8(..4) == 0 {
        change += &format!("echo 'ignore = [\"{name}\", \"{name}-moved\"]' >datasemver.toml\n");
    }
    (before, change)
}

#[test]
#[ignore = "needs git"]
fn a_dropped_column_never_passes_in_any_repository() {
    let mut random = Rng::with_seed(16);
    for _ in 0..40 {
        let (before, change) = random_dataset("data", &mut random);
        let (bystander, _) = random_dataset("other", &mut random);
        let bystander = if bystander.contains(".gitignore") { String::new() } else { bystander };
        let (finish, options) =
            [("", ""), ("git add -A", "--staged"), ("git add -A; git commit -qm x --allow-empty", "--to work")]
                [random.usize(..3)];
        let script = format!("{before}{bystander}---\n{change}{finish} {options}");

        let folder = changed(&format!("echo text >README.md\n{before}{bystander}"), "");
        let is_unseen = before.contains(".gitignore");
        assert_eq!(gate(&folder, options).code, if is_unseen { 2 } else { 0 }, "unchanged:\n{script}");
        run(&folder, &format!("{change}{finish}"));
        let refusal = gate(&folder, options);
        assert_eq!(refusal.code, if is_unseen { 2 } else { 1 }, "{script}\n{refusal:?}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_profile_of_ignored_data_is_its_dataset_under_any_selector() {
    let before = format!(
        "good o.csv; echo o.csv >.gitignore; datasemver profile o.csv; {NAMED} o.csv >datasemver.toml; echo 'key = \"id\"' >>datasemver.toml"
    );
    let folder = changed(&before, "broken o.csv; datasemver profile o.csv");
    for options in ["", "-s o", "-s path:."] {
        assert_eq!(lines(&gate(&folder, options)), ["o.profile.json modified major 1.0.0"], "{options}");
    }
    assert_gate("good o.csv", "git rm -q --cached o.csv; echo o.csv >.gitignore", 1, &["o.csv deleted major 1.0.0"]);
}

#[test]
#[ignore = "needs git"]
fn a_named_dataset_is_followed_to_its_new_path() {
    let before = format!("good v1.csv; {NAMED} v1.csv >datasemver.toml");
    let repoint = "sed -i.old s/v1/v2/ datasemver.toml";
    assert_gate(&before, &format!("broken v2.csv; {repoint}"), 1, &["v2.csv renamed major 1.0.0"]);
    assert_gate(&before, &format!("git mv v1.csv v2.csv; {repoint}"), 0, &["v2.csv renamed null 0.0.0"]);
    assert_gate(&before, "git mv v1.csv v2.csv", 2, &["v2.csv renamed null 0.0.0", "o true"]);
}

#[test]
#[ignore = "needs git"]
fn a_link_that_breaks_has_lost_its_data() {
    assert_gate("good .v1/o.csv; ln -s .v1 latest", "ln -sfn .v3 latest", 1, &["latest/o.csv deleted major 1.0.0"]);
    let beside_a_broken_link = "good .v1/o.csv; mkdir .v2; broken .v2/o.csv; ln -s nowhere .v2/notes; ln -s .v1 latest";
    assert_gate(beside_a_broken_link, "ln -sfn .v2 latest", 1, &["latest/o.csv modified major 1.0.0"]);
    assert_ne!(gate(&changed("good .blob; ln -s .blob o.csv", "git rm -q .blob"), "").code, 0);
}

#[test]
#[ignore = "needs git"]
fn a_repository_of_code_passes() {
    let before = format!(
        "mkdir -p k8s/env=prod; echo FROM >k8s/env=prod/Dockerfile; printf '{{ // c\\n\"a\":1}}' >turbo.json
        good train-00000-of-00001.csv; good d/o.csv; {NAMED} d/o.csv >datasemver.toml"
    );
    let change = "echo RUN >>k8s/env=prod/Dockerfile; sed -i.old s/1/2/ turbo.json; good train-00000-of-00001.csv 1 30
        commit; git sparse-checkout set k8s";
    assert_gate(&before, change, 0, &["train-?????-of-*.csv modified minor 0.1.0", "turbo.json false"]);
}

#[test]
#[ignore = "needs git"]
fn the_settings_are_those_of_what_is_judged() {
    let folder =
        changed("good o.txt", &format!("{NAMED} o.txt >datasemver.toml; broken o.txt; commit; git switch -q main"));
    assert_eq!(gate(&folder, "--to work").code, 1);
    folder.write("datasemver.toml", "a draft");
    assert_eq!(gate(&folder, "--staged").code, 0);
}

#[test]
#[ignore = "needs git"]
fn one_part_of_many_may_not_drop_a_column() {
    assert_gate(
        "for n in $(seq 20); do good t/part-$n.csv; done",
        "broken t/part-7.csv",
        1,
        &["t modified major 1.0.0"],
    );
}

#[test]
#[ignore = "needs git"]
fn a_pattern_may_span_folders() {
    let before = format!("good d/a/o.csv; good d/b/o.csv 21 40; {NAMED} 'd/*/o.csv' >datasemver.toml");
    assert_gate(&before, "broken d/a/o.csv; rm d/b/o.csv", 1, &["d/*/o.csv modified major 1.0.0"]);

    let folder = changed(&before, "good d/c/o.csv 41 60; commit");
    let log = folder.run("log d/*/o.csv --json").json();
    assert_eq!(log["versions"][0]["bump"], "minor", "{log}");
}
