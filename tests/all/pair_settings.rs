//! One pair under a dataset's settings: `diff OLD NEW --config FILE`.

use crate::support::Folder;

const SETTINGS: &str = "[datasets.orders]\npath = 'new.csv'\nrules = 'lenient'\nkey = 'id'\n";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("old.csv", "id,name,fax\n1,a,x\n2,b,y\n");
    folder.write("new.csv", "id,name\n1,a\n2,b\n");
    folder.write("other.csv", folder.read("new.csv"));
    folder.write("datasemver.toml", SETTINGS);
    folder
}

#[test]
fn the_settings_are_found_by_path_profile_or_name() {
    let folder = project();
    folder.run("profile new.csv").ok();
    for pair in ["old.csv new.csv", "old.csv ./new.csv", "old.csv new.profile.json", "old.csv other.csv -s orders"] {
        assert_eq!(
            folder.run(&format!("diff {pair} --config datasemver.toml --json")).json()["bump"],
            "minor",
            "{pair}"
        );
    }
    assert_eq!(folder.run("diff old.csv new.csv --config datasemver.toml -r default --json").json()["bump"], "major");
    folder.run("diff old.csv other.csv --config datasemver.toml").refused("--select NAME");
    folder.run("diff old.csv new.csv --select orders").refused("--config");
}

#[test]
fn a_table_is_found_by_its_name() {
    let folder = project();
    for (file, columns) in [("a.db", "id integer, fax text"), ("b.db", "id integer")] {
        let script = format!("create table orders ({columns}); insert into orders (id) values (1)");
        rusqlite::Connection::open(folder.path(file)).unwrap().execute_batch(&script).unwrap();
    }
    let report = folder.run("diff sqlite:///a.db#orders sqlite:///b.db#orders --config datasemver.toml --json").json();
    assert_eq!(report["bump"], "minor");
}

#[test]
fn unused_settings_are_only_noted() {
    let folder = project();
    let cases = [(SETTINGS, true), ("[datasets.orders]\npath = 'new.csv'\n", false), ("[datasets", false)];
    for (settings, is_noted) in cases {
        folder.write("datasemver.toml", settings);
        let report = folder.run("diff old.csv new.csv --json").json();
        assert_eq!(report["bump"], "major");
        assert_eq!(report["notes"].to_string().contains("--config"), is_noted, "{settings}");
    }
}
