//! `init` from databases and from dbt.

use crate::databases::postgres;
use crate::schemas::{sqlite, statuses, table};
use crate::support::{Folder, Run};

#[test]
fn a_draft_from_two_databases_names_the_tables_of_both() {
    let folder = Folder::new();
    sqlite(&folder, "a.db", &[table("'order lines'", 6), table("gone", 6)].join("; "));
    sqlite(&folder, "b.db", &[table("'order lines'", 7), table("fresh", 6)].join("; "));
    folder.run("init sqlite:///a.db sqlite:///b.db").ok();
    assert!(folder.read("datasemver.toml").contains("[datasets.order_lines]\ntable = \"order lines\"\nkey = \"id\"\n"));
    assert_eq!(statuses(&folder.run("diff prod:dev --json")), ["gone deleted", "order_lines modified", "fresh added"]);
    folder.run("init sqlite:///a.db").refused("exists already");
    assert!(folder.run("init sqlite:///a.db --force").err.contains("set DEV_URL,"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_draft_from_a_server_works_without_its_password_in_it() {
    let tables = [table("draft_prod.t", 6), table("draft_dev.t", 7)].join("; ");
    let url = postgres(&format!("CREATE SCHEMA draft_prod; CREATE SCHEMA draft_dev; {tables}"));
    let password = url.split([':', '@']).nth(2).unwrap();
    let folder = Folder::new();
    let init = folder.run(&format!("init {url}#draft_prod {url}#draft_dev.*"));
    assert!(!(folder.read("datasemver.toml") + &init.err).contains(password));
    let mut diff = folder.command("diff prod:dev --json");
    assert_eq!(statuses(&Run::of(diff.env("PROD_PASSWORD", password).env("DEV_PASSWORD", password))), ["t modified"]);
}

#[test]
fn a_draft_from_dbt_has_each_relation_with_its_key() {
    let folder = Folder::copy_of("dbt");
    folder.run("init manifest.json postgresql://me:s3cr3t@127.0.0.1/shop#analytics").ok();
    insta::assert_snapshot!(folder.read("datasemver.toml"));
}

#[test]
fn the_tags_and_paths_of_dbt_select() {
    let folder = Folder::copy_of("dbt");
    folder.run("init manifest.json").ok();
    for (selector, chosen) in [("path:models/marts", 3), ("tag:finance", 3), ("path:seeds", 1)] {
        let mut diff = folder.command(&format!("diff prod:dev --json -s {selector}"));
        let absent = "sqlite:///absent.db";
        let run = Run::of(diff.envs([("PROD_URL", absent), ("DEV_URL", absent), ("PROD_SCHEMA", "main")]));
        assert_eq!(statuses(&run).len(), chosen, "{selector}");
    }
}

#[test]
fn schemas_that_a_macro_names_need_both_manifests() {
    let folder = Folder::copy_of("dbt");
    let manifest = folder.read("manifest.json");
    folder.write("prod.json", manifest.replace("dbt_dev_", "").replace("dbt_dev", "analytics"));
    folder.write("dev.json", manifest.replace("dbt_dev_marts", "dbt_dev").replace("dbt_dev_history", "dbt_dev"));
    for alone in ["prod.json", "dev.json"] {
        folder.run(&format!("init {alone}")).refused("name two manifests");
    }
    folder.run("init prod.json dev.json").ok();
    let draft = folder.read("datasemver.toml");
    assert!(draft.contains("prod = \"${PROD_URL}#analytics\"\ndev = \"${DEV_URL}#dbt_dev\""), "{draft}");
    assert!(draft.contains("table = \"fct_orders\"\nschema = { prod = \"marts\", dev = \"dbt_dev\" }"), "{draft}");

    folder.write("package.json", r#"{"name": "site"}"#);
    folder.run("init package.json --force").refused("no manifest of dbt");
}
