//! The hook of `.pre-commit-hooks.yaml`, installed by the real pre-commit and run by `git commit`.

use crate::support::{Folder, Run};

const GOOD: &str = "id,amount\n1,5\n2,7\n";
const GROWN: &str = "id,amount\n1,5\n2,7\n3,6\n";
const BROKEN: &str = "id\n1\n2\n";
const UNREADABLE: &str = "a,b\n1,\"open\n";

/// A repository in `shop` with the hook installed and a dataset staged, and no commit yet.
struct Shop(Folder);

impl Shop {
    fn new() -> Self {
        let folder = Folder::new();
        folder.write("hooks/.pre-commit-hooks.yaml", include_str!("../../.pre-commit-hooks.yaml"));
        let rev = folder.shell("cd hooks; git init -q; git add -A; git commit -qm hooks; git rev-parse HEAD");
        let (repo, rev) = (folder.path("hooks"), rev.trim());
        folder.write(
            "shop/.pre-commit-config.yaml",
            format!("repos:\n  - repo: {}\n    rev: '{rev}'\n    hooks:\n      - id: datasemver\n", repo.display()),
        );
        let shop = Self(folder);
        shop.write("data/orders.csv", GOOD);
        shop.write("data/orders.csv.version", "1.0.0\n");
        shop.run("git init -q -b main; pre-commit install; git add -A").ok();
        shop
    }

    fn with_a_commit() -> Self {
        let shop = Self::new();
        shop.passes("git commit -m first");
        shop
    }

    fn write(&self, name: &str, content: &str) {
        self.0.write(&format!("shop/{name}"), content);
    }

    fn run(&self, script: &str) -> Run {
        Run::of(self.0.bash(&format!("cd shop; {script}")).env("PRE_COMMIT_HOME", self.0.path("cache")))
    }

    #[track_caller]
    fn passes(&self, script: &str) {
        let run = self.run(script);
        assert!(run.code == 0 && run.err.contains("Passed"), "{run:?}");
    }

    #[track_caller]
    fn refuses(&self, script: &str) {
        let run = self.run(script);
        assert!(run.code == 1 && run.err.contains("that is reached by 'data/orders.csv'"), "{run:?}");
    }
}

#[test]
#[ignore = "needs git and pre-commit"]
fn a_first_commit_is_read_and_passes() {
    let shop = Shop::new();
    shop.write("damaged.csv", UNREADABLE);
    let run = shop.run("git add damaged.csv; git commit -m first");
    assert!(run.code == 1 && run.err.contains("could not be compared. damaged.csv"), "{run:?}");
    shop.passes("git rm -qf damaged.csv; git commit -m first");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn a_staged_break_is_refused_whatever_the_working_tree_holds() {
    let shop = Shop::with_a_commit();
    shop.write("data/orders.csv", BROKEN);
    shop.refuses("git add -A; git commit -m break");
    shop.write("data/orders.csv", GOOD);
    shop.refuses("git commit -m break");
    shop.refuses("git reset -q --hard; git rm -q data/orders.csv; git commit -m delete");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn what_is_not_staged_does_not_count() {
    let shop = Shop::with_a_commit();
    shop.write("data/orders.csv", GROWN);
    shop.run("git add -A").ok();
    shop.write("data/orders.csv", BROKEN);
    shop.write("data/scratch.csv", UNREADABLE);
    shop.passes("git commit -m grow");
    assert_eq!(shop.run("git show HEAD:data/orders.csv").ok(), GROWN);
    assert_eq!(shop.0.read("shop/data/orders.csv"), BROKEN);
}

/// For these, git gives the hook another index than its usual one.
#[test]
#[ignore = "needs git and pre-commit"]
fn a_commit_of_all_or_of_named_files_is_judged_by_what_it_holds() {
    let shop = Shop::with_a_commit();
    shop.write("data/orders.csv", BROKEN);
    shop.refuses("git commit -am break");
    shop.refuses("cd data; git commit -m break orders.csv");
    shop.passes("echo note >README; git add -A; git commit -m note README");
    shop.write("data/orders.csv", GROWN);
    shop.passes("git commit -am grow");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn a_linked_worktree_is_judged_by_its_own_index() {
    let shop = Shop::with_a_commit();
    shop.run("git worktree add -q ../linked").ok();
    shop.0.write("linked/data/orders.csv", BROKEN);
    shop.refuses("cd ../linked; git commit -am break");
    shop.refuses("cd ../linked/data; git add -A; git commit -m break");

    shop.write("data/orders.csv", BROKEN);
    shop.0.write("linked/data/orders.csv", GROWN);
    shop.passes("git add -A; cd ../linked; git add -A; git commit -m grow");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn a_break_passes_once_its_version_is_staged() {
    let shop = Shop::with_a_commit();
    shop.write("data/orders.csv", BROKEN);
    shop.refuses("git add -A; datasemver git --staged --write-version; git commit -m break");
    assert_eq!(shop.0.read("shop/data/orders.csv.version"), "2.0.0\n");
    shop.passes("git add -A; git commit -m break");
}

/// Three columns besides the key are on `main`, and the branch `work` starts there.
fn on_a_branch() -> Shop {
    let shop = Shop::new();
    shop.write("data/orders.csv", "id,a,b,c\n1,5,x,true\n2,7,y,false\n");
    shop.passes("git add -A; git commit -m first; git switch -qc work");
    shop
}

fn keep_columns(fields: &str) -> String {
    format!("git show main:data/orders.csv | cut -d, -f{fields} >data/orders.csv; git add -A; git commit -m columns")
}

/// Runs the command that a refusal prints, and commits.
fn take_way_out(shop: &Shop, refused: &str, word: &str) {
    let run = shop.run(refused);
    let is_wanted = |line: &&str| line.trim().starts_with("datasemver ") && line.contains(word);
    let command = run.err.lines().find(is_wanted).unwrap_or_else(|| panic!("{run:?}"));
    shop.passes(&format!("{command}; git add -A; git commit -m again"));
}

const PULL_REQUEST: &str = "datasemver git --base main --to HEAD --fail-on major --allow-declared --json";

#[test]
#[ignore = "needs git and pre-commit"]
fn a_branch_needs_one_version_however_many_commits_break() {
    let shop = on_a_branch();
    take_way_out(&shop, &keep_columns("1-3"), "--write-version");
    shop.passes(&keep_columns("1-2"));
    shop.passes(&keep_columns("1"));
    let dataset = &shop.run(PULL_REQUEST).json()["datasets"][0];
    assert_eq!([&dataset["next_version"], &dataset["declared_version"]], ["2.0.0"; 2]);

    shop.passes(&keep_columns("1-4"));
    assert!(shop.run("datasemver git --whole-branch").ok().contains("the change needs only 1.0.0"));
    shop.passes("echo 1.0.0 >data/orders.csv.version; git commit -am undone");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn an_acceptance_for_the_hook_holds_for_the_pull_request() {
    let shop = on_a_branch();
    shop.passes("echo 3,6,z,true >>data/orders.csv; git commit -am grow");
    take_way_out(&shop, &keep_columns("1,3,4"), "accept");
    assert_eq!(shop.run(PULL_REQUEST).json()["bump"], "patch");
}

#[test]
#[ignore = "needs git and pre-commit"]
fn on_the_default_branch_each_break_needs_its_version() {
    let shop = on_a_branch();
    shop.run("git update-ref refs/remotes/origin/work HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/work").ok();
    take_way_out(&shop, &keep_columns("1-3"), "--write-version");
    shop.refuses(&keep_columns("1-2"));
}

#[test]
#[ignore = "needs git and pre-commit"]
fn what_a_merge_brings_from_the_default_branch_does_not_count() {
    let shop = on_a_branch();
    shop.passes("echo note >README; git add -A; git commit -m note");
    shop.run(&format!("git switch -q main; {} --no-verify", keep_columns("1"))).ok();
    shop.passes("git switch -q work; git merge --no-commit main; git commit -m merge");
}
