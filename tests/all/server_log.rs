//! What a server's own log shows to have been asked of it. Each statement is run again, to see what it gave.

use mysql::prelude::Queryable;

use crate::databases::{mariadb, mariadb_client, postgres, postgres_client, variable};
use crate::support::{Folder, Run};

/// A hundredth of the rows is of the EU, and each has a day of its own.
fn table(numbers: &str, day: &str) -> String {
    format!(
        "DROP TABLE IF EXISTS logged; CREATE TABLE logged (id int, region varchar(9), day date, secret varchar(9)); \
        INSERT INTO logged SELECT seq, CASE WHEN seq % 100 = 0 THEN 'EU' WHEN seq % 100 = 1 THEN 'eu' ELSE 'US' END, {day}, 'x' \
        FROM {numbers}; CREATE INDEX by_region ON logged (region); CREATE INDEX by_day ON logged (day)"
    )
}

/// `run` gives the rows of a query, each as one text.
fn asks_only_for_what_is_wanted(url: &str, log: &str, mut run: impl FnMut(&str) -> Vec<String>) {
    let read_log = || String::from_utf8_lossy(&std::fs::read(variable(log)).unwrap()).into_owned();
    let asked = |options: &str, filter: Option<&str>| {
        let (start, folder) = (read_log().lines().count(), Folder::new());
        let mut command = folder.command(&format!("diff {url}#logged {url}#logged {options}"));
        Run::of(command.args(filter.map(|filter| format!("--where={filter}")))).ok();
        let log = read_log();
        let is_of_table = |line: &&str| line.contains("logged") && !line.contains("Prepare");
        let lines = log.lines().skip(start).filter(is_of_table);
        lines.filter_map(|line| Some(line[line.find("SELECT")?..].to_owned())).collect::<Vec<_>>()
    };
    let mut rows_sent = |queries: &[String]| queries.iter().map(|query| run(query).len()).sum::<usize>();

    assert_eq!(rows_sent(&asked("", None)), 2 * 5000);
    let columns = asked("--columns id", Some("region = 'EU' /* a remark */"));
    assert_eq!(rows_sent(&columns), 2 * 50);
    assert!(!["secret", "day", "remark", "*"].iter().any(|word| columns.concat().contains(word)), "{columns:?}");
    // Each side gives its greatest day, and then eight rows.
    assert_eq!(rows_sent(&asked("-k id --cursor day --bounded 7d", None)), 2 * (1 + 8));
    assert_eq!(rows_sent(&asked("--schema-only", None)), 2);
    assert_eq!(rows_sent(&asked("--schema-only", Some("region = 'EU' and id > 10"))), 2);

    for (filter, rows, index) in [
        ("region = 'EU'", 50, "by_region"),
        ("region in ('EU', 'UK') or region is null", 50, "by_region"),
        ("region like 'E%'", 50, "by_region"),
        ("day between '2000-01-11' and '2000-01-20 12:00'", 10, "by_day"),
        ("year(day) = 2001 and day < '2001-01-05'", 4, "by_day"),
    ] {
        let query = asked("", Some(filter)).pop().unwrap();
        assert_eq!(run(&query).len(), rows, "{query}");
        let plan = run(&format!("EXPLAIN {query}")).concat();
        assert!(plan.contains(index) && !plan.contains("ALL"), "{query}: {plan}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_is_asked_only_for_what_is_wanted() {
    let url = postgres(&(table("generate_series(1, 5000) AS seq", "DATE '2000-01-01' + seq") + "; ANALYZE logged"));
    let mut client = postgres_client();
    asks_only_for_what_is_wanted(&url, "POSTGRES_LOG", |query| {
        client.query(query, &[]).unwrap().iter().map(|row| row.get(0)).collect()
    });
}

#[test]
#[ignore = "needs MariaDB"]
fn mariadb_is_asked_only_for_what_is_wanted() {
    let url = mariadb(&table("seq_1_to_5000", "DATE '2000-01-01' + INTERVAL seq DAY"));
    let mut client = mariadb_client();
    asks_only_for_what_is_wanted(&url, "MARIADB_LOG", |query| {
        let text = |row: mysql::Row| row.unwrap().iter().map(|value| value.as_sql(true)).collect();
        client.query_map(query, text).unwrap()
    });
}
