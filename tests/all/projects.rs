//! Many datasets: between targets, in git and in DVC.

use serde_json::Value;

use crate::support::{Folder, Run};

/// Each dataset as `path status bump next_version`, and each skipped one with its error flag.
#[track_caller]
pub fn lines(run: &Run) -> Vec<String> {
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}"));
    let rows = |list: &str, keys: &[&str]| {
        let row = |entry: &Value| {
            keys.iter().map(|key| entry[key].to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
        };
        report[list].as_array().unwrap().iter().map(row).collect::<Vec<_>>()
    };
    [rows("datasets", &["path", "status", "bump", "next_version"]), rows("skipped", &["path", "error"])].concat()
}

fn project() -> Folder {
    Folder::copy_of("formats/project-1")
}

#[test]
fn the_frozen_settings_open_whole() {
    let run = project().run("diff prod:dev --full --fail-on any --json");
    assert_eq!(lines(&run), ["prices unchanged null 0.0.0", "stores unchanged null 0.0.0"]);
    let prices = &run.json()["datasets"][0];
    assert_eq!((prices["rows"]["equal"].as_u64(), prices["contract"]["passes"].as_bool()), (Some(2), Some(true)));
}

#[test]
fn selectors_choose_and_one_that_matches_nothing_is_an_error() {
    let folder = project();
    for (selector, chosen) in [("stores", "stores"), ("tag:finance", "prices"), ("path:./dev/", "prices")] {
        assert_eq!(
            lines(&folder.run(&format!("diff prod:dev --json -s {selector}"))),
            [format!("{chosen} unchanged null 0.0.0")]
        );
    }
    folder.run("diff prod:dev -s prices -s tag:finanse").refused("did you mean 'tag:finance'");
    folder.run("diff prod:deb").refused("did you mean 'dev'");
    folder.run("diff warehouse:dev").refused("'WAREHOUSE_PASSWORD' is not set");
    folder.edit("datasemver.toml", "cursor", "curser");
    folder
        .run("diff prod:dev")
        .refused("datasemver.toml, line 13: unknown key 'curser'\n  hint: did you mean 'cursor'?");
}

#[test]
fn each_mode_sees_as_much_as_it_reads() {
    let folder = project();
    folder.edit("dev/prices.csv", "9,51", "9,52");
    let codes = ["--full", "--bounded 60d", "--bounded 14d", "--schema-only"].map(|mode| {
        let report = folder.run(&format!("diff prod:dev -s prices --json {mode}")).json();
        report["datasets"][0]["rows"]["unequal"].as_u64()
    });
    assert_eq!(codes, [Some(1), Some(1), Some(0), None]);
    assert_eq!(folder.run("diff prod:dev --fail-on any").code, 1);
}

#[test]
fn a_broken_contract_refuses_without_a_gate() {
    let folder = project();
    folder.edit("prices.yml", "numeric", "numeric, nullable: false");
    let run = folder.run("diff prod:dev");
    assert!(run.code == 1 && run.out.contains("price (not_null)"), "{run:?}");
}

#[test]
fn init_names_the_data_and_nothing_else() {
    let folder = Folder::new();
    for name in
        ["raw/orders.csv", "clean/orders.csv", "events/day=1/a.csv", "events/day=2/a.csv", "notes.txt", ".cache/x.csv"]
    {
        folder.write(name, "order_id,n\n1,5\n2,5\n");
    }
    folder.write("package.json", r#"{"name": "site"}"#);
    folder.run("init").ok();
    insta::assert_snapshot!(folder.read("datasemver.toml"));
    folder.run("init").refused("exists already");
}

/// On the branch `work`, with datasets changed in every way since `main`, which has moved on too.
#[cfg(unix)]
pub fn repository() -> Folder {
    let folder = Folder::with_orders();
    folder.shell(
        "git init -q -b main; mkdir -p data events/day=1; mv v1.csv data/orders.csv; mv v2.csv .git/
        echo 1.4.2 >data/orders.csv.version
        for name in gone same moved converted upstream; do printf 'id,%s\\n1,a\\n2,b\\n' $name >data/$name.csv; done
        printf 'n\\n1\\n' >events/day=1/a.csv; echo '{\"name\": \"a\"}' >package.json
        git add -A; git commit -qm base; git branch work
        echo 3,c >>data/upstream.csv; git commit -qam later; git switch -q work
        cp .git/v2.csv data/orders.csv; git rm -q data/gone.csv; git mv data/moved.csv 'data/mové d.csv'
        git rm -q data/converted.csv; echo '[{\"id\":1,\"converted\":\"a\"},{\"id\":2,\"converted\":\"b\"}]' >data/converted.json
        mkdir events/day=2; cp events/day=1/a.csv events/day=2/; echo '{\"title\": \"a\"}' >package.json
        printf 'x\\n1\\n' >data/new.csv; git add -A; git commit -qm work",
    );
    folder
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn git_finds_every_kind_of_change_since_the_merge_base() {
    let folder = repository();
    let expected = [
        "data/converted.json renamed null 0.0.0",
        "data/gone.csv deleted major 1.0.0",
        "data/mové d.csv renamed null 0.0.0",
        "data/new.csv added minor 0.1.0",
        "data/orders.csv modified major 2.0.0",
        "events modified minor 0.1.0",
        "package.json false",
    ];
    assert_eq!(lines(&folder.run("git --base main --json")), expected);
    assert_eq!(
        lines(&Run::of(folder.command("git --base main --to work --json").current_dir(folder.path("data")))),
        expected
    );
    assert_eq!(lines(&folder.run("git events --base main --json")), ["events modified minor 0.1.0"]);
    insta::assert_snapshot!(
        ["text", "markdown"].map(|format| folder.run(&format!("git --base main --format {format}")).ok()).join("\n")
    );
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn a_break_passes_only_once_it_is_declared() {
    let folder = repository();
    let gate = || folder.run("git --base main --fail-on major --allow-declared --write-version");
    assert!(gate().code == 1 && gate().out.contains("stale") && !folder.path("data/new.csv.version").exists());
    folder.write("data/orders.csv.version", "1.5.0\n");
    assert!(gate().out.contains("too low"));
    let written =
        || folder.run("git --base main --write-version --json").json()["version_files"].as_array().unwrap().len();
    assert_eq!((written(), written(), folder.read("data/orders.csv.version")), (4, 0, "2.0.0\n".into()));
    assert_eq!([gate().code, folder.run("git --base main --fail-on major").code], [0, 1]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn the_gate_fails_closed() {
    let folder = repository();
    folder.write("data/same.csv", "id,same\n1,\"a\n");
    let run = folder.run("git --base main --json");
    assert_eq!((run.code, lines(&run).len(), lines(&run).pop().unwrap()), (2, 8, "data/same.csv true".into()));
    folder.run("git --base mian").refused("knows no revision 'mian'");
    folder.run("git dta --base main").refused("neither revision has this path");
    folder.shell("git clone -q --depth 1 --no-single-branch file://$PWD .git/shallow");
    folder.run("git --repo .git/shallow --base origin/main").refused("git fetch --unshallow");
}

#[test]
#[cfg(unix)]
#[ignore = "needs git and Git LFS"]
fn lfs_content_is_resolved_named_as_missing_or_stood_in_for() {
    let folder = Folder::with_orders();
    folder.shell(
        "git init -q -b main; git lfs install --local; git lfs track '*.csv'; mv v2.csv .git/; git add -A; git commit -qm data
        git branch bare; datasemver profile v1.csv; git add -A; git commit -qm profile; git branch profiled
        cp .git/v2.csv v1.csv",
    );
    assert_eq!(lines(&folder.run("git --base bare --json")), ["v1.csv modified major 1.0.0"]);
    folder.shell("rm -r .git/lfs/objects");
    let run = folder.run("git --base bare");
    assert!(run.code == 2 && run.err.contains("git lfs fetch"), "{run:?}");
    assert_eq!(lines(&folder.run("git --base profiled --json")), ["v1.csv modified major 1.0.0"]);

    folder.shell("git commit -qam 'data without its profile'; echo 9999,2025-05-01,FR,paid,100,,web >>v1.csv");
    assert_eq!(lines(&folder.run("git --base HEAD --json")), ["v1.csv modified minor 0.1.0"]);
    folder.shell("rm -r .git/lfs/objects");
    assert_eq!(lines(&folder.run("git --base HEAD --json")), ["v1.csv true"]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git and DVC"]
fn dvc_fetches_old_data_only_where_no_profile_stands_in() {
    let (folder, remote) = (Folder::with_orders(), Folder::new());
    folder.shell(&format!(
        "git init -q; dvc init -q; dvc remote add -q -d local {}; mv v2.csv .git/; mv v1.csv unpushed.csv
        mkdir -p parts/day=1 tables; for name in a gone moved tables/t parts/day=1/p; do printf 'id,%s\\n1,a\\n2,b\\n' ${{name##*/}} >$name.csv; done
        echo 1.2.0 >a.csv.version; dvc add -q a.csv gone.csv moved.csv parts tables; dvc push -q
        dvc add -q unpushed.csv; datasemver profile unpushed.csv; git add -A; git commit -qm old; rm -rf .dvc/cache
        printf 'id\\n1\\n2\\n' >a.csv; rm gone.csv*; mv moved.csv there.csv; rm moved.csv.dvc; cp .git/v2.csv unpushed.csv
        mkdir parts/day=2; printf 'id,p\\n3,a\\n' >parts/day=2/p.csv; echo 3,c >>tables/t.csv
        dvc add -q a.csv there.csv unpushed.csv parts tables; git add -A; git commit -qm new",
        remote.path("").display()
    ));
    let expected = [
        "a.csv modified major 2.0.0",
        "gone.csv deleted major 1.0.0",
        "parts modified minor 0.1.0",
        "tables/t.csv modified minor 0.1.0",
        "there.csv renamed null 0.0.0",
        "unpushed.csv modified major 1.0.0",
    ];
    let run = folder.run("dvc --json --fail-on major");
    assert_eq!((lines(&run), run.code), (expected.map(String::from).into(), 1));
    assert_eq!(lines(&folder.run("dvc a.csv --to HEAD --json")), expected[..1]);
    folder.shell("rm -r a.csv there.csv tables");
    assert_eq!(lines(&folder.run("dvc --json")), expected);
    assert_eq!(lines(&folder.run("dvc --rev HEAD --json")), [""; 0]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git and DVC"]
fn a_profile_that_a_pipeline_has_outrun_is_not_trusted() {
    let folder = Folder::new();
    folder.shell(
        r"git init -q; dvc init -q; build() { printf $1 >in.txt; dvc repro -q; }
        dvc stage add -q -n copy -d in.txt -o out.csv cp in.txt out.csv
        build 'a\n1\n'; datasemver profile out.csv; git add -A; git commit -qm narrow
        build 'a,b\n1,2\n'; git commit -qam wide; build 'a\n1\n'; git commit -qam narrow",
    );
    assert_eq!(lines(&folder.run("dvc --json")), ["out.csv modified major 1.0.0"]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn no_change_hides_from_the_gate_and_no_move_trips_it() {
    let narrow = "cut -d, -f2- v1.csv";
    for (before, change, options, expected) in [
        ("", "git mv v1.csv p.csv; sed -i.old 1s/amount/x/ p.csv", "p.csv", &["p.csv renamed major 1.0.0"][..]),
        (
            "",
            "echo \"ignore = ['v1.csv']\" >datasemver.toml; NARROW >x; mv x v1.csv",
            "",
            &["v1.csv modified major 1.0.0"],
        ),
        (
            "NARROW >x.csv; datasemver profile x.csv; cp v1.csv x.csv",
            "NARROW >x.csv",
            "",
            &["x.csv modified major 1.0.0"],
        ),
        (
            "mkdir d; cp v1.csv d/part-names.csv; cp v2.csv d",
            "NARROW >d/part-names.csv",
            "",
            &["d/part-names.csv modified major 1.0.0"],
        ),
        (
            "mkdir d; cp v1.csv d; printf '[datasets.all]\\npath=\"d\"\\n[datasets.one]\\npath=\"d/v1.csv\"' >datasemver.toml",
            "NARROW >d/v1.csv",
            "-s one",
            &["d/v1.csv modified major 1.0.0"],
        ),
        (
            "mkdir d; cp v1.csv d; echo 3.0.0 >d.version",
            "git mv d e; git mv d.version e.version",
            "",
            &["e renamed null 3.0.0"],
        ),
        ("mkdir d; cp v1.csv d; echo 3.0.0 >d.version", "rm -r d d.version", "", &["d deleted major 4.0.0"]),
        ("echo 3.0.0 >v1.csv.version", "echo 1.0.0 >v1.csv.version", "", &["v1.csv unchanged null 3.0.0"]),
        ("echo '{\"a\": 1}' >package.json", "rm package.json", "", &["package.json false"]),
    ] {
        let folder = Folder::with_orders();
        folder.shell(
            &format!("git init -q\n{before}\ngit add -A; git commit -qm base\n{change}").replace("NARROW", narrow),
        );
        assert_eq!(lines(&folder.run(&format!("git --base HEAD --json {options}"))), expected, "{change}");
    }
    let folder = Folder::with_orders();
    folder.shell("git init -q; echo v2.csv >.gitignore; git add -A; git commit -qm base");
    folder.run("git --base HEAD v2.csv").refused("ignored by git");
}

#[test]
fn every_sheet_of_a_workbook_counts() {
    let folder = Folder::new();
    folder.write("datasemver.toml", "[datasets.book]\nsource = { old = 'old.xlsx', new = 'new.xlsx' }");
    let save = |file: &str, sheets: &[(&str, &str)]| {
        let mut book = rust_xlsxwriter::Workbook::new();
        for (name, column) in sheets {
            book.add_worksheet().set_name(*name).unwrap().write_column(0, 0, [*column, "value"]).unwrap();
        }
        book.add_worksheet().set_name("Empty").unwrap();
        book.save(folder.path(file)).unwrap();
    };
    save("old.xlsx", &[("One", "a"), ("2", "b")]);
    for (sheets, expected) in [
        (&[("2", "b"), ("One", "a")][..], "book unchanged null 0.0.0"),
        (&[("One", "a"), ("2", "c")], "book modified major 1.0.0"),
        (&[("One", "a")], "book modified major 1.0.0"),
        (&[("One", "a"), ("2", "b"), ("More", "c")], "book modified minor 0.1.0"),
    ] {
        save("new.xlsx", sheets);
        assert_eq!(lines(&folder.run("diff old:new --json")), [expected]);
    }
}
