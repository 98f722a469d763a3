//! `--rows-output` in runs over many datasets.

use crate::schemas::{sqlite, table};
use crate::support::Folder;

const DIFF: &str = "diff sqlite:///a.db#* sqlite:///b.db#*";

fn two_files() -> Folder {
    let folder = Folder::new();
    for (file, amount) in [("a.db", 6), ("b.db", 7)] {
        let tables = [table("orders", amount), table("'../x'", amount), table("'_._X'", amount), table("same", 6)];
        sqlite(&folder, file, &tables.join("; "));
    }
    folder
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = folder.path("out").read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

#[test]
fn each_dataset_that_differs_gets_a_file_and_those_of_the_last_run_go() {
    let folder = two_files();
    folder.write("out/own.csv", "id\n1\n");
    let report = folder.run(&format!("{DIFF} --rows-output out/ --json")).json();
    assert_eq!(files(&folder), ["_._X-2.csv", "_._x.csv", "orders.csv", "own.csv"]);
    assert_eq!(report["datasets"][2]["rows_file"], "out/orders.csv");
    assert_eq!(folder.read("out/orders.csv").lines().nth(1), Some("changed,amount,2,6,7"));

    sqlite(&folder, "b.db", "UPDATE orders SET amount = 6 WHERE id = 2");
    folder.run(&format!("{DIFF} --rows-output out/*.parquet")).ok();
    assert_eq!(files(&folder), ["_._X-2.parquet", "_._x.parquet", "own.csv"]);
    folder.run("diff sqlite:///a.db#* sqlite:///a.db#* --rows-output out").ok();
    assert_eq!(files(&folder), ["own.csv"]);
}

#[test]
fn no_file_of_the_user_is_lost() {
    let folder = two_files();
    folder.run(&format!("{DIFF} --rows-output rows.csv")).refused("need a folder");
    folder.run(&format!("{DIFF} --rows-output out/*.xml")).refused("cannot be written in this format");
    folder.run(&format!("{DIFF} --rows-output out/ --schema-only")).refused("reads no rows");

    folder.run("diff sqlite:///a.db#orders sqlite:///b.db#orders --rows-output out/kept.csv").ok();
    folder.run(&format!("{DIFF} --rows-output out/")).refused("would pass for this run's");
    folder.run(&format!("{DIFF} --rows-output out/ --force")).ok();
    assert!(folder.path("out/kept.csv").exists());

    folder.run(&format!("{DIFF} --rows-output other/")).ok();
    folder.write("other/orders.csv", "id\n1\n");
    folder.run(&format!("{DIFF} --rows-output other/")).refused("holds data");
    assert_eq!(folder.read("other/orders.csv"), "id\n1\n");
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn in_git_the_rows_of_the_last_run_are_no_dataset() {
    let folder = Folder::with_orders();
    folder.shell(
        "git init -q; mkdir data; mv v1.csv data/orders.csv; git add data; git commit -qm a; mv v2.csv data/orders.csv",
    );
    for _ in 0..2 {
        assert_eq!(
            crate::schemas::statuses(&folder.run("git --base HEAD --rows-output out/ --json")),
            ["data/orders.csv modified"]
        );
        assert_eq!(files(&folder), ["data_orders.csv"]);
    }
}
