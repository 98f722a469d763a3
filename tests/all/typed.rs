//! The rarer types and layouts of Parquet, Arrow and SQLite. `fixtures/typed/make.py` writes the samples.

use datasemver::{Options, Report, analyze};
use rusqlite::Connection;

use crate::support::{Folder, assert_same, fixture};

fn compare(old: &str, new: &str) -> Report {
    analyze(fixture("typed").join(old), fixture("typed").join(new), &Options::default()).unwrap()
}

fn against_csv(sample: &str, csv: &str) -> Report {
    analyze(fixture("typed").join(sample), Folder::new().write("a.csv", csv), &Options::default()).unwrap()
}

#[track_caller]
fn assert_holds(sample: &str, csv: &str) {
    let report = against_csv(sample, csv);
    assert_eq!(report.identical(), Some(true), "{report}");
}

#[test]
fn a_named_range_of_pandas_is_a_column() {
    for sample in ["years.parquet", "years.arrow"] {
        assert_holds(sample, "level,year\n1.5,2020\n2.5,2015\n4,2010\n");
    }
    assert!(Folder::copy_of("typed").run("profile years.parquet --schema-only -o -").ok().contains("\"year\""));
    assert_holds("stale.parquet", "level\n2.5\n4\n");
}

#[test]
fn an_unnamed_index_is_set_aside_unless_it_counts_the_rows() {
    let levels = "level\n1.5\n2.5\n4\n";
    assert_holds("counted.parquet", levels);
    assert_eq!(compare("range.parquet", "labels.parquet").identical(), Some(true));
    for sample in ["range.parquet", "labels.parquet"] {
        let report = against_csv(sample, levels);
        assert!(report.identical().is_none() && report.to_string().contains("row labels of pandas differ"), "{report}");
    }
}

#[test]
fn a_time_in_seconds_is_read_in_the_unit_that_parquet_stores() {
    assert_holds("seconds.parquet", "at,all\n10:00:00,\"[\"\"00:00:01\"\"]\"\n");
}

#[test]
fn profiles_of_the_first_edition_do_not_notice() {
    for name in ["years", "labels", "seconds"] {
        assert_same(&compare(&format!("{name}.profile.json"), &format!("{name}.parquet")));
    }
}

#[test]
fn views_and_wide_decimals_are_read() {
    let nines = "9".repeat(45);
    let csv = format!(
        "text,view,wide,inner.view,label\na,\"[2,3]\",1.25,\"[\"\"a\"\"]\",x\n,,,,y\n\
         longer than twelve bytes,\"[1,2]\",-{nines},[],x\n"
    );
    assert_holds("views.parquet", &csv);
    assert_holds("views.arrow", &csv);
}

#[test]
fn intervals_are_spelled_as_duckdb_does() {
    assert_holds("interval.parquet", "span,spans\n1 year 2 months 1 day 00:00:03,\"[\"\"2 days\"\"]\"\n");
}

#[test]
fn a_column_that_cannot_be_read_does_not_stop_the_others() {
    let runs = "run,span\na,1 year 2 months 1 day 00:00:03\na,\na,-00:00:10\n,00:00:00\n";
    for (sample, csv, left_out) in [("variant.parquet", "n\n7\n", "'anything'"), ("runs.arrow", runs, "'either'")] {
        let report = against_csv(sample, csv);
        assert_same(&report);
        assert!(report.to_string().contains(left_out), "{report}");
        assert_eq!(compare(sample, sample).identical(), None);
    }
}

#[test]
fn the_first_version_of_feather_is_read() {
    let csv = "n,ok,text,label,day,at,clock\n1,true,a,x,2024-02-29,2024-02-29 10:00:00,10:00:00\nNULL,,,,,,\n\
               3,false,ü,y,1960-01-01,1960-01-01 00:00:00,00:00:01\n";
    assert_holds("first.feather", csv);
}

#[test]
fn values_split_into_byte_streams_are_read() {
    for sample in ["split1.parquet", "split2.parquet"] {
        let report = against_csv(sample, "price\n1.25\nNULL\n-700.5\n");
        assert_same(&report);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let folder = Folder::new();
    for sample in ["first.feather", "views.arrow", "runs.arrow"] {
        let bytes = std::fs::read(fixture("typed").join(sample)).unwrap();
        folder.write(sample, &bytes[..bytes.len() * 2 / 3]);
        folder.run(&format!("profile {sample} -o -")).refused("cut short");
    }
}

#[track_caller]
fn assert_table_holds(folder: &Folder, csv: &str) {
    folder.write("a.csv", csv);
    assert_eq!(folder.run("diff a.csv sqlite:///a.db#t --json").json()["identical"], true);
}

#[test]
fn a_view_of_sqlite_may_use_math() {
    let folder = Folder::new();
    let view = "CREATE VIEW t AS SELECT sqrt(16) a, pow('2', 3) b, floor(-1.5) c, ceil(9007199254740993) d,
        log(100) e, log(2, 4) f, mod(7, 4) g, coalesce(ln(0), sqrt(-1), exp('x'), log(1, 2), 5) h";
    Connection::open(folder.path("a.db")).unwrap().execute_batch(view).unwrap();
    assert_table_holds(&folder, "a,b,c,d,e,f,g,h\n4,8,-2,9007199254740993,2,2,3,5\n");
}

#[test]
#[cfg(unix)]
fn a_database_with_a_log_is_read_where_nothing_can_be_written() {
    let origin = Folder::new();
    let writer = Connection::open(origin.path("a.db")).unwrap();
    let statements = "PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (7);
        PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO t VALUES (8)";
    writer.execute_batch(statements).unwrap();
    for (files, csv) in [(&["a.db"][..], "x\n7\n"), (&["a.db", "a.db-wal"], "x\n7\n8\n")] {
        let folder = Folder::new();
        for name in files {
            std::fs::copy(origin.path(name), folder.path(name)).unwrap();
        }
        // Unlike a folder's permissions, this keeps even root from making the shared index.
        std::os::unix::fs::symlink("missing/index", folder.path("a.db-shm")).unwrap();
        assert_table_holds(&folder, csv);
    }
}
