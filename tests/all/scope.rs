//! `--where`, `--columns`, `--map` and `--ignore-name-case`.

use serde_json::json;

use crate::support::{Folder, Run};
use crate::writers;

const ORDERS: &str = "id,region,amount,day,paid,note
1,EU,10.5,2024-01-31,true,first order
2,US,20,2024-02-01,false,
3,EU,,2024-02-29,true,50% off
4,,40,2025-03-01,,Ünïcode
5,JP,-5,2025-03-02,false,it's
";

fn run(folder: &Folder, command: &str, filter: &str) -> Run {
    Run::of(folder.command(command).args(["--where", filter]))
}

/// The ids of the rows that a filter keeps, as the export against an empty table lists them.
fn kept(filter: &str) -> String {
    let folder = Folder::new();
    folder.write("none.csv", "id,region,amount,day,paid,note\n");
    folder.write("all.csv", ORDERS);
    let outcome =
        run(&folder, "diff none.csv all.csv -k id --json --max-row-only-examples 9 --rows-output out.csv", filter);
    if outcome.err.contains("no row of either version") {
        return String::new();
    }
    outcome.ok();
    let mut ids: Vec<String> =
        folder.read("out.csv").lines().skip(1).map(|line| line.split(',').nth(2).unwrap().into()).collect();
    ids.sort();
    ids.concat()
}

#[test]
fn a_filter_has_the_meaning_of_sql() {
    for (filter, ids) in [
        ("region = 'EU'", "13"),
        ("region <> 'EU'", "25"),
        ("not region = 'EU'", "25"),
        ("not (region = 'EU' or amount > 15)", "5"),
        ("region = 'EU' or amount > 15 and paid", "13"),
        ("REGION in ('JP', 'US')", "25"),
        ("region not in ('JP', null)", ""),
        ("region in ('JP', null)", "5"),
        ("region = null", ""),
        ("region is null or amount is null", "34"),
        ("amount between -5 and 10.5", "15"),
        ("amount not between -5 and 10.5", "24"),
        ("20 <= amount", "24"),
        ("amount > id", "124"),
        ("amount = '20.0' or amount < .5", "25"),
        ("day >= '2024-02-29' and day < date '2025-03-02'", "34"),
        ("day > '2025-03-01 00:00:01'", "5"),
        ("year(day) = 2024 and month(day) = 2", "23"),
        ("day like '2025-%'", "45"),
        ("paid is not true", "245"),
        ("not paid", "25"),
        ("note like '%!%%' escape '!'", "3"),
        ("note like '_n_code'", "4"),
        ("note like 'FIRST%'", ""),
        ("note ilike 'FIRST%' or lower(note) = 'ünïcode'", "14"),
        ("\"note\" = 'it''s' -- a comment", "5"),
        ("length(note) = 7 and abs(id) > 3", "4"),
    ] {
        assert_eq!(kept(filter), ids, "{filter}");
    }
}

#[test]
fn a_mistake_in_a_filter_is_named_with_its_place() {
    let folder = Folder::new();
    folder.write("a.csv", ORDERS);
    for (filter, place, hint) in [
        ("id > 1 and amont > 1", "character 12 of the filter", "did you mean 'amount'?"),
        ("lowr(region) = 'eu'", "character 1 of the filter", "did you mean 'lower'?"),
        ("region = EU", "character 10 of the filter", "text goes in single quotes"),
        ("'region' = 'EU'", "character 1 of the filter", "double quotes"),
        ("region = 'EU", "character 10 of the filter", "close each quote"),
        ("id = 1; drop table t", "character 7 of the filter", "found ';'"),
        ("day > 2024-01-01", "character 7 of the filter", "goes in quotes"),
        ("day > '01/02/2024'", "character 1 of the filter", "'2024-01-31'"),
        ("region > 5", "'region' holds text", "in quotes"),
        ("amount > 'many'", "'amount' holds numbers", "write a number"),
        ("id >", "the filter", "found its end"),
        ("region = 'eu'", "no row of either version", "in case"),
    ] {
        let error = run(&folder, "diff a.csv a.csv", filter).refused(place);
        assert!(error.contains(hint), "{filter}: {error}");
    }
    run(&folder, "diff a.csv a.csv", &"(".repeat(400)).refused("nested too deeply");
    run(&folder, "diff a.csv a.csv", &"id = 1 or ".repeat(400)).refused("more than 1000 words");
}

#[test]
fn rows_that_are_left_out_have_no_say_in_a_type() {
    let folder = Folder::new();
    let recent: String = (0..9000).map(|id| format!("{id},2025,{}\n", id % 70)).collect();
    folder.write("prod.csv", format!("id,year,size\n{recent}9001,unknown,large\n9002,2019,small\n"));
    folder.write("dev.csv", format!("id,year,size\n{recent}"));
    let report = run(&folder, "diff prod.csv dev.csv --json", "year = '2025'").json();
    assert_eq!(report["classified"], json!([]));
    assert_eq!(report["diff"]["old"]["row_count"], 9000);
    // Not all of it was compared.
    assert_eq!(report["identical"], json!(null));
    assert_eq!(report["scope"]["where"], "year = '2025'");
    let text = run(&folder, "diff prod.csv dev.csv", "year = '2025'").ok();
    assert!(text.contains("Compared only the rows where year = '2025'"), "{text}");
}

#[test]
fn rows_that_are_left_out_still_show_which_is_the_day() {
    let folder = Folder::new();
    folder.write("old.csv", "id,day\n1,01/03/2025\n2,02/03/2025\n3,25/03/2025\n");
    let profile = run(&folder, "profile old.csv -o -", "day < '2025-03-10'").ok();
    folder.write("old.profile.json", profile);
    folder.write("new.csv", "id,day\n1,01/03/2025\n2,02/03/2025\n3,26/03/2025\n");
    let report = run(&folder, "diff old.profile.json new.csv --json", "DAY<'2025-03-10'").json();
    assert_eq!((&report["bump"], &report["notes"]), (&json!(null), &json!([])));
}

#[test]
fn a_profile_is_compared_only_with_the_same_part() {
    let folder = Folder::new();
    folder.write("a.csv", ORDERS);
    folder.run("profile a.csv -o all.profile.json").ok();
    run(&folder, "profile a.csv -o eu.profile.json", "region = 'EU'").ok();
    folder.run("profile a.csv -o two.profile.json --columns id,amount").ok();
    folder.run("diff eu.profile.json a.csv").refused("covers only the rows where region = 'EU'");
    folder.run("diff all.profile.json eu.profile.json").refused("covers only the rows where");
    run(&folder, "diff all.profile.json a.csv", "id > 1").refused("holds none to filter");
    folder.run("diff two.profile.json a.csv").refused("covers only 'id'");
    assert_eq!(folder.run("diff eu.profile.json eu.profile.json --json").json()["scope"]["where"], "region = 'EU'");
    for profile in ["all", "two"] {
        let report = folder.run(&format!("diff {profile}.profile.json a.csv --columns amount --json")).json();
        assert_eq!(
            (&report["bump"], &report["diff"]["old"]["column_count"]),
            (&json!(null), &report["diff"]["new"]["column_count"])
        );
    }
}

#[test]
fn only_the_chosen_columns_count() {
    let folder = Folder::new();
    folder.write("a.csv", "id,\"a,b\",email\n1,5,x\n2,6,y\n");
    folder.write("b.csv", "id,\"a,b\"\n1,5\n2,7\n");
    assert_eq!(folder.run("diff a.csv b.csv --columns id --json").json()["bump"], json!(null));
    assert_eq!(folder.run("diff a.csv b.csv --columns email --json").json()["bump"], "major");
    let keyed =
        folder.run("diff a.csv b.csv --columns \"a,b\" -k id --exclude email --abs-tolerance email=1 --json").json();
    assert_eq!(keyed["rows"]["unequal"], 1);
    folder.run("diff a.csv b.csv --columns id,emial").refused("did you mean 'email'?");
}

#[test]
fn a_mapped_column_is_compared_under_either_name() {
    let folder = Folder::new();
    folder.write("a.csv", "id,amount\n1,10\n2,20\n3,30\n");
    folder.write("b.csv", "ID,net\n1,10\n2,21\n3,31\n");
    for name in ["amount", "net"] {
        let command = format!("diff a.csv b.csv -k id --map amount=net --ignore-name-case --columns {name} --json");
        let report = run(&folder, &command, &format!("{name} < 25")).json();
        assert_eq!((&report["rows"]["equal"], &report["rows"]["unequal"]), (&json!(1), &json!(1)));
        assert!(!report["classified"].to_string().contains("column_re"), "{report}");
    }
    folder.run("diff a.csv b.csv --map amount=nett").refused("did you mean 'net'?");
    folder.run("diff a.csv b.csv --map net=amount").refused("write the old name first");
    // The rename has been made, and the setting is still there.
    run(&folder, "diff b.csv b.csv --map amount=net", "net > 10").ok();
}

#[test]
fn an_excluded_partition_is_not_opened() {
    let folder = Folder::new();
    folder.write("t/year=2024/a.csv", "id,size\n1,2\n");
    folder.write("t/year=2025/a.csv", "id,size\n2,3\n3,4\n");
    folder.write("t/year=9/a.parquet", "damaged");
    let rows = |filter| run(&folder, "diff t t --json", filter).json()["diff"]["old"]["row_count"].clone();
    assert_eq!(rows("year > 2024"), 2);
    assert_eq!(rows("year in (2024, 2025) and size < 4"), 2);
    run(&folder, "diff t t", "year > 2024 or size = 1").refused("year=9");
}

#[test]
fn settings_narrow_a_dataset_between_targets() {
    let folder = Folder::new();
    folder.write("prod/o.csv", ORDERS);
    folder.write("dev/o.csv", "ID,REGION,net\n1,EU,10.5\n3,EU,\n");
    let settings = "[targets]\nprod = 'prod'\ndev = 'dev'\n[datasets.o]\npath = 'o.csv'\nkey = 'id'\n\
        where = \"region = 'EU'\"\ncolumns = ['net']\nmap = { amount = 'net' }\nignore_name_case = true\n";
    folder.write("datasemver.toml", settings);
    assert!(folder.run("diff prod:dev --fail-on any").ok().contains("the rows where region = 'EU'"));
    assert!(run(&folder, "diff prod:dev --fail-on any", "id = 1").ok().contains("(id = 1) and (region = 'EU')"));
    folder.edit("datasemver.toml", "= 'EU'", "=");
    folder.run("diff prod:dev").refused("line 7");
}

/// Spoils the pages of the first row group, and leaves the footer.
fn parquet_with_damaged_start(folder: &Folder, name: &str) {
    let path = folder.write(name, "");
    writers::parquet(&path, &writers::sample());
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[8..600].fill(0xff);
    folder.write(name, bytes);
}

#[test]
fn an_excluded_row_group_is_not_read() {
    let folder = Folder::new();
    parquet_with_damaged_start(&folder, "a.parquet");
    let rows = |filter| run(&folder, "profile a.parquet -o -", filter).json()["dataset"]["row_count"].clone();
    assert_eq!(rows("id > 16 and note is not null"), 28);
    assert_eq!(rows("day >= '2025-03-01' or id in (17, 18)"), 3);
    run(&folder, "profile a.parquet -o -", "id >= 16").refused("a.parquet");
}

#[test]
fn the_schema_of_a_folder_comes_from_its_footers() {
    let folder = Folder::new();
    for part in ["old/year=2024/a", "old/year=2025/a", "new/year=2024/a"] {
        parquet_with_damaged_start(&folder, &format!("{part}.parquet"));
    }
    let report = folder.run("diff old new --schema-only --json").json();
    assert_eq!((&report["diff"]["old"]["row_count"], &report["diff"]["new"]["row_count"]), (&json!(100), &json!(50)));
    assert_eq!(report["diff"]["old"]["columns"]["year"]["dtype"], "int64");
    assert_eq!(report["diff"]["old"]["columns"]["amount"]["null_ratio"], 0.14);
    folder.run("diff old new").refused("a.parquet");
}

#[test]
fn a_column_that_is_named_for_many_tables_need_not_be_in_each() {
    let folder = Folder::new();
    for (file, name, stamp) in [("a.db", "amount", 1), ("b.db", "net", 2)] {
        let script = format!(
            "create table t (id integer primary key, {name}, loaded); insert into t values (1, 5, {stamp});
            create table u (x); insert into u values (1)"
        );
        rusqlite::Connection::open(folder.path(file)).unwrap().execute_batch(&script).unwrap();
    }
    folder.run("diff sqlite:///a.db#* sqlite:///b.db#* --exclude loaded --map amount=net --fail-on any").ok();
    folder.run("diff sqlite:///a.db#u sqlite:///b.db#u --exclude loaded").refused("no column 'loaded'");
}

#[test]
fn dates_and_numbers_that_read_as_text_are_not_compared_byte_by_byte() {
    let folder = Folder::new();
    let rows: String = (1..=28).map(|day| format!("{day},{day:02}/03/2025,{day}\n")).collect();
    folder.write("a.csv", format!("id,day,size\n{rows}29,unknown,large\n"));
    for filter in ["day >= '2025-01-01'", "day in ('2025-03-13')", "size > '5'"] {
        run(&folder, "diff a.csv a.csv", filter).refused("reads as text, since row 29 holds");
    }
    let report = run(&folder, "diff a.csv a.csv --null-values unknown --json", "day >= '2025-03-20'").json();
    assert_eq!(report["diff"]["old"]["row_count"], 9);
}

#[test]
fn a_partition_stays_text_when_only_numbers_are_left() {
    let folder = Folder::new();
    for zone in ["1", "2", "10", "u", "v", "w", "x", "y", "z"] {
        folder.write(&format!("t/zone={zone}/a.csv"), "id\n1\n");
    }
    assert_eq!(run(&folder, "diff t t --json", "zone < '2'").json()["diff"]["old"]["row_count"], 2);
}

#[test]
fn a_map_in_the_settings_holds_only_for_its_own_rename() {
    let folder = Folder::new();
    folder
        .write("datasemver.toml", "[targets]\na = 'a'\nb = 'b'\n[datasets.t]\npath = 't.csv'\nmap = { gross = 'net' }");
    let bump = |old, new| {
        folder.write("a/t.csv", old);
        folder.write("b/t.csv", new);
        folder.run("diff a:b -k ID --ignore-name-case --json").json()["bump"].clone()
    };
    assert_eq!(bump("id,gross\n1,5\n", "id,net\n1,5\n"), json!(null));
    assert_eq!(bump("id,gross,net\n1,6,5\n", "id,gross,net\n1,6,5\n"), json!(null));
    assert_eq!(bump("id,net\n1,5\n", "id\n1\n"), "major");
}
