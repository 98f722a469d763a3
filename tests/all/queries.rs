//! `URL#(select …)` as a source.

use datasemver::analyze;

use crate::databases::{mariadb, postgres, types};
use crate::support::{Folder, Run, assert_same, keyed};

const TABLE: &str = "DROP TABLE IF EXISTS asked; CREATE TABLE asked (id int NOT NULL, note varchar(20), price decimal(8,2)); \
    INSERT INTO asked VALUES (1, 'a@b#c?d=%41'';', 2.5), (2, 'x', 3), (3, NULL, 4)";

fn reads_and_never_writes(url: &str, own_refusals: &[&str]) {
    let folder = Folder::new();
    let query = format!(
        "{url}#(-- two of them\n  select id, price * 2 as twice from asked\n  where note in ('a@b#c?d=%41'';', 'x'); )"
    );
    let report = analyze(&query, folder.write("a.csv", "id,twice\n1,5\n2,6\n"), &keyed(&["id"])).unwrap();
    assert_eq!(report.rows().unwrap().equal(), 2, "{report}");
    Run::of(folder.command("profile").arg(&query)).refused("-o");

    let refusals = [
        "(delete from asked returning id)",
        "(with gone as (delete from asked returning id) select * from gone)",
        "(with one as (select 1) delete from asked returning id)",
        "(select 1; delete from asked)",
        "(select 1; select 2)",
        "(select 1 as a) as a; commit; delete from asked; select * from (select 1)",
        "(select 1 as a) as a, (select 2 as b)",
        "(select id into copied from asked)",
        "(select nothing from asked)",
        "(select id from asked",
    ];
    for query in refusals.iter().chain(own_refusals) {
        Run::of(folder.command("profile -o -").arg(format!("{url}#{query}"))).refused("");
    }
    // A query does not say which columns may be null, so none seems to have been relaxed.
    let whole =
        analyze(format!("{url}#asked"), format!("{url}#(select * from asked -- all)"), &keyed(&["id"])).unwrap();
    assert_same(&whole);
    assert_eq!(whole.rows().unwrap().equal(), 3);
}

#[test]
fn a_query_reads_sqlite() {
    let folder = Folder::new();
    rusqlite::Connection::open(folder.path("a.db")).unwrap().execute_batch(TABLE).unwrap();
    let vacuum = format!("(select 1; vacuum into '{}')", folder.path("copy.db").display());
    reads_and_never_writes(&format!("sqlite:///{}", folder.path("a.db").display()), &[&vacuum]);
    assert!(!folder.path("copy.db").exists());
}

#[cfg(feature = "duckdb")]
#[test]
fn a_query_reads_duckdb_and_no_other_file() {
    let folder = Folder::new();
    duckdb::Connection::open(folder.path("a.duckdb")).unwrap().execute_batch(TABLE).unwrap();
    let read = format!("(from read_csv('{}'))", folder.write("other.csv", "a\n1\n").display());
    let copy = format!("(select 1; copy asked to '{}'; select 1)", folder.path("copy.csv").display());
    reads_and_never_writes(&format!("duckdb:///{}", folder.path("a.duckdb").display()), &[&read, &copy]);
    assert!(!folder.path("copy.csv").exists());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_query_reads_postgres() {
    let url = postgres(&format!("{TABLE}; CREATE SEQUENCE IF NOT EXISTS tickets"));
    reads_and_never_writes(&url, &["(select nextval('tickets'))", "(select id, id from asked)"]);
    let query =
        format!("{url}#(select id, note, price, count(*) over () as n, array[id] as a, now() as at from asked)");
    assert_eq!(types(&query).join(" "), "int32 string(20) decimal(8,2) int64 list<int32> timestamp[UTC]");
}

#[test]
#[ignore = "needs MariaDB"]
fn a_query_reads_mariadb() {
    let url = mariadb(&format!(
        "{TABLE}; DROP TABLE IF EXISTS varied; CREATE TABLE varied (a BOOLEAN, b SMALLINT UNSIGNED, c MEDIUMINT, d DECIMAL(9,0) UNSIGNED, \
        e FLOAT, f DATE, g DATETIME(3), h TIMESTAMP NULL, i TIME, j CHAR(3) CHARSET latin1, k TEXT, l BLOB, m ENUM('a'), n BIT(4), o YEAR)"
    ));
    reads_and_never_writes(&url, &["(select 1 into outfile 'copy.txt')", "(select id, id from asked)"]);
    assert_eq!(types(&format!("{url}#(select * from varied)")), types(&format!("{url}#varied")));
}
