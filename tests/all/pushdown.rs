//! A filter keeps the same rows wherever they are, however much of it a database is sent.

use datasemver::{Options, RowFilter, analyze};
use fastrand::Rng;

use crate::databases::{mariadb, postgres, postgres_client};
use crate::support::{Folder, Run, keyed, kinds};
use crate::writers::{Order, csv, parquet, sql};

/// A column's name, and the constants that it is compared with.
type Subject = (&'static str, &'static [&'static str]);

const PATTERNS: [&str; 9] = ["'EU%'", "'e%'", "'%u'", "'_U'", "'Zo_'", "'%''%'", "'a*%'", "'50#%' escape '#'", "'%!'"];
const NOTES: [&str; 11] = ["EU", "eu", "EU ", "Europe", "US", "Zoë", "Zoe", "it's", "50%", "a*[b]!", "東京"];
const ORDERS: [Subject; 5] = [
    ("id", &["0", "7", "7.5", "30", "-1", "1e3"]),
    ("amount", &["0", "0.1", "0.3", "-0.2", "0.25", "1"]),
    ("note", &["'EU'", "'eu'", "'EU '", "'Zoë'", "'Zoe'", "'it''s'", "'a'", "'東京'"]),
    ("gift", &["true", "false"]),
    ("day", &["'2024-10-04'", "'2024-10-09'", "'2024-10-12'", "'1999-01-01'"]),
];

fn orders() -> Vec<Order> {
    let mut random = Rng::with_seed(18);
    let order = |id| Order {
        id,
        cents: (id % 9 != 0).then(|| random.i32(-4..12) * 10),
        note: (id % 7 != 0).then(|| NOTES[id as usize % NOTES.len()].into()),
        gift: random.bool(),
        day: 20_000 + random.i32(0..12),
    };
    (0..60).map(order).collect()
}

fn random_test(random: &mut Rng, (name, constants): Subject) -> String {
    let not = if random.bool() { "not " } else { "" };
    let [a, b] = [(); 2].map(|()| constants[random.usize(..constants.len())]);
    match random.u8(..10) {
        0 => format!("{name} is {not}null"),
        1 => format!("{name} {not}in ({a}, {b})"),
        2 => format!("{name} {not}in ({a}, null)"),
        3 => format!("{name} {not}between {a} and {b}"),
        4 | 5 if name.starts_with("note") => format!("{name} {not}like {}", random.choice(PATTERNS).unwrap()),
        _ => format!("{name} {} {a}", random.choice(["=", "<>", "<", "<=", ">", ">="]).unwrap()),
    }
}

fn random_filter(random: &mut Rng, depth: u8) -> String {
    match if depth == 0 { 0 } else { random.u8(..5) } {
        0 | 1 => {
            let subject = random.choice(ORDERS).unwrap();
            random_test(random, subject)
        }
        2 => format!("not ({})", random_filter(random, depth - 1)),
        3 => format!("({}) and ({})", random_filter(random, depth - 1), random_filter(random, depth - 1)),
        _ => format!("({}) or ({})", random_filter(random, depth - 1), random_filter(random, depth - 1)),
    }
}

fn filtered(filter: &str) -> Options {
    let mut options = keyed(&["id"]);
    options.scope.filter = Some(filter.parse().unwrap());
    options.scope.columns = vec!["id".into()];
    options
}

/// The ids of the rows that the filter keeps. They are the ones that a version without rows lacks.
fn kept(source: &str, names: &str, filter: &str) -> Vec<i64> {
    let folder = Folder::new();
    match analyze(source, folder.write("none.csv", format!("{names}\n")), &filtered(filter)) {
        Ok(report) => {
            let rows = report.rows().unwrap().page(RowFilter::All, 0, 1000).unwrap();
            rows.iter().map(|row| row.old[0].as_ref().unwrap().parse().unwrap()).collect()
        }
        Err(error) if error.to_string().contains("no row of either version") => Vec::new(),
        Err(error) => panic!("{filter}: {error}"),
    }
}

/// `oracle` runs a query for ids in a database whose SQL is standard.
fn keep_what_sql_keeps(sources: &[String], cases: usize, mut oracle: impl FnMut(&str) -> Vec<i64>) {
    let mut random = Rng::with_seed(82);
    for _ in 0..cases {
        let filter = random_filter(&mut random, 2);
        let expected = oracle(&format!("SELECT id FROM sifted WHERE {filter} ORDER BY id"));
        for source in sources {
            assert_eq!(kept(source, "id,amount,note,gift,day", &filter), expected, "{filter} in {source}");
        }
    }
}

fn files(folder: &Folder) -> Vec<String> {
    parquet(&folder.path("a.parquet"), &orders());
    [folder.write("a.csv", csv(&orders())), folder.path("a.parquet")].map(|path| path.display().to_string()).into()
}

fn sqlite(folder: &Folder, name: &str, statements: &str) -> String {
    rusqlite::Connection::open(folder.path(name)).unwrap().execute_batch(statements).unwrap();
    format!("sqlite:///{}", folder.path(name).display())
}

#[cfg(feature = "duckdb")]
fn duckdb(folder: &Folder, statements: &str) -> String {
    duckdb::Connection::open(folder.path("a.duckdb")).unwrap().execute_batch(statements).unwrap();
    format!("duckdb:///{}", folder.path("a.duckdb").display())
}

#[test]
fn a_filter_keeps_the_same_rows_in_files_and_sqlite() {
    let (folder, statements) = (Folder::new(), sql("sifted", &orders()));
    let mut sources = files(&folder);
    sources.push(sqlite(&folder, "a.db", &statements) + "#sifted");
    sources.push(sqlite(&folder, "b.db", &statements.replace("note TEXT", "note TEXT COLLATE NOCASE")) + "#sifted");
    let connection = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    connection.execute_batch("PRAGMA case_sensitive_like = ON").unwrap();
    keep_what_sql_keeps(&sources, 60, |query| {
        connection.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn a_filter_keeps_the_same_rows_in_files_and_servers() {
    let (folder, statements) = (Folder::new(), sql("sifted", &orders()));
    let mut sources = files(&folder);
    sources.extend([postgres(&statements), mariadb(&statements)].map(|url| url + "?sslmode=disable#sifted"));
    let mut client = postgres_client();
    keep_what_sql_keeps(&sources, 50, |query| client.query(query, &[]).unwrap().iter().map(|row| row.get(0)).collect());
}

/// A column that a database sees in its own way: its name, its type, its values, and constants to compare it with.
type Awkward<'a> = (&'static str, &'static str, &'a [&'static str], &'static [&'static str]);

const TEXTS: &[&str] = &["'EU'", "'eu'", "'EU '", "'Zoë'", "'Zoe'", "''", "'50%'", "'b'", "'it''s'"];
const WORDS: &[&str] = &["'EU'", "'eu'", "'EU '", "'Zoë'", "''", "'a'", "'東京'", r"'a\'", r"'\'' or ''a'"];
const FRACTIONS: &[&str] = &["0.1", "0.3", "0", "-2.5", "16777216", "0.30000001"];
const NUMBERS: &[&str] = &["0.1", "0.3", "0.100000001", "0", "-2.5", "16777217", "24", "0.305", "1e40", "-1e-40"];
const TIMES: &[&str] = &["'2024-03-01 00:00:00'", "'2024-03-01 23:30:00.25'", "'2024-02-29 12:00:00'"];
const INSTANTS: &[&str] = &[
    "'2024-03-01'",
    "'2024-03-02 01:30:00.25+02:00'",
    "'2024-03-01 00:00:00.0000001'",
    "'2024-02-29T12:00'",
    "'1900-01-01'",
    "'9999-12-31'",
];
const UUIDS: &[&str] = &["'00000000-0000-4000-8000-00000000000a'", "'10000000-0000-4000-8000-000000000001'"];
const NEARLY_UUIDS: &[&str] = &[UUIDS[0], "'00000000-0000-4000-8000-00000000000A'", "'1'"];

/// A table with an index on every column.
fn awkward_table(columns: &[Awkward]) -> String {
    let declared: Vec<String> = columns.iter().map(|(name, stated, ..)| format!("{name} {stated}")).collect();
    let row = |id: usize| {
        let cells = columns.iter().map(|(_, _, values, _)| *values.get(id).unwrap_or(&"NULL"));
        format!("({id}, {})", cells.collect::<Vec<_>>().join(", "))
    };
    let rows: Vec<String> = (0..12).map(row).collect();
    let indexes: Vec<String> =
        columns.iter().map(|(name, ..)| format!("CREATE INDEX awkward_{name} ON awkward ({name})")).collect();
    format!(
        "DROP TABLE IF EXISTS awkward; CREATE TABLE awkward (id int, {}); INSERT INTO awkward VALUES {}; {}",
        declared.join(", "),
        rows.join(", "),
        indexes.join("; ")
    )
}

/// Holds each filter against the same one with a part that no database is sent, so that all rows are tested here.
fn loses_no_row(url: &str, columns: &[Awkward], cases_per_column: usize) {
    let (source, mut random) = (format!("{url}#awkward"), Rng::with_seed(7));
    let mut counted = Options::default();
    counted.schema_only = true;
    for (name, _, _, constants) in columns {
        let tests = (0..cases_per_column).map(|_| random_test(&mut random, (name, constants)));
        for filter in tests.chain([format!("{name} is null")]) {
            let expected = kept(&source, &format!("id,{name}"), &format!("({filter}) or length(id) < 0"));
            assert_eq!(kept(&source, &format!("id,{name}"), &filter), expected, "{filter}");
            counted.scope = filtered(&filter).scope;
            let count = datasemver::profile(&source, &counted).unwrap().row_count();
            assert_eq!(count, expected.len() as u64, "the count of {filter}");
        }
    }
}

#[test]
fn sqlite_loses_no_row_to_its_affinities_or_to_dates_in_text() {
    let zoned: &[&str] = &["'2024-03-02T01:30:00.25+02:00'", "'2024-02-29 19:00-05:00'", "'2024-03-01T12:00:00Z'"];
    let columns: [Awkward; 9] = [
        ("note", "TEXT COLLATE NOCASE", TEXTS, WORDS),
        ("note_padded", "TEXT COLLATE RTRIM", TEXTS, WORDS),
        ("note_mixed", "INTEGER", &["'EU'", "5", "10", "X'4555'", "X'00ff'"], &["'EU'", "'5'", "'007'"]),
        ("note_digits", "NUMERIC", &["'EU'", "'5x'", "'-'"], &["'EU'", "'5'", "'007'"]),
        ("share", "REAL", FRACTIONS, NUMBERS),
        ("gaps", "INTEGER", &["1", "24", "''"], NUMBERS),
        ("at", "TEXT", TIMES, INSTANTS),
        ("zoned", "DATETIME", zoned, INSTANTS),
        ("day", "DATE", &["'29/02/2024'", "'01/03/2024'", "'02/01/2025'"], INSTANTS),
    ];
    let folder = Folder::new();
    loses_no_row(&sqlite(&folder, "a.db", &awkward_table(&columns)), &columns, 20);
}

#[cfg(feature = "duckdb")]
#[test]
fn duckdb_loses_no_row_to_its_collations_or_casts() {
    let columns: [Awkward; 8] = [
        ("note", "VARCHAR COLLATE NOCASE", TEXTS, WORDS),
        ("note_label", "ENUM ('b', 'EU', 'a')", &["'a'", "'b'", "'EU'"], WORDS),
        ("share", "FLOAT", &["0.1", "0.3", "'NaN'", "'inf'", "16777216"], NUMBERS),
        ("small", "UTINYINT", &["0", "24", "255"], NUMBERS),
        ("exact", "DECIMAL(38, 36)", &["0.1", "0.3", "-2.5"], NUMBERS),
        ("moment", "TIMESTAMP", TIMES, INSTANTS),
        ("zoned", "TIMESTAMPTZ", TIMES, INSTANTS),
        ("day", "DATE", &["'2024-03-01'", "'2024-02-29'"], INSTANTS),
    ];
    let folder = Folder::new();
    loses_no_row(&duckdb(&folder, &awkward_table(&columns)), &columns, 8);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_loses_no_row_to_its_collations_or_special_values() {
    let columns: [Awkward; 10] = [
        ("note", "text COLLATE caseless", TEXTS, WORDS),
        ("note_padded", "char(4)", TEXTS, WORDS),
        ("note_citext", "citext", TEXTS, WORDS),
        ("note_label", "label", &["'a'", "'b'", "'EU'"], WORDS),
        ("token", "uuid", UUIDS, NEARLY_UUIDS),
        ("share", "real", &["0.1", "0.3", "'NaN'", "'Infinity'", "16777216"], NUMBERS),
        ("exact", "numeric", &["0.1", "0.305", "'NaN'", "1e40"], NUMBERS),
        ("small", "smallint", &["0", "24", "-3"], NUMBERS),
        ("zoned", "timestamptz", &[TIMES[0], TIMES[1], TIMES[2], "'infinity'"], INSTANTS),
        ("day", "date", &["'2024-03-01'", "'2024-02-29'", "'infinity'", "'-infinity'"], INSTANTS),
    ];
    let url = postgres(&format!(
        "CREATE EXTENSION IF NOT EXISTS citext; DROP TYPE IF EXISTS label CASCADE; CREATE TYPE label AS ENUM ('b', 'EU', 'a');
        CREATE COLLATION IF NOT EXISTS caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = false); {}",
        awkward_table(&columns)
    ));
    loses_no_row(&(url + "?sslmode=disable"), &columns, 5);
}

#[test]
#[ignore = "needs MariaDB"]
fn mariadb_loses_no_row_to_its_collations_or_conversions() {
    let columns: [Awkward; 12] = [
        ("note", "varchar(9)", &["'EU'", "'eu'", "'EU '", "'Zoë'", "''", r"'a\\'", r"'EU\0'", "'50%'"], WORDS),
        ("note_latin", "varchar(9) CHARSET latin1", TEXTS, WORDS),
        ("note_label", "enum('b', 'EU', 'a')", &["'a'", "'b'", "'EU'"], WORDS),
        ("token", "uuid", UUIDS, NEARLY_UUIDS),
        ("share", "float", FRACTIONS, NUMBERS),
        ("rounded", "double(12, 2)", FRACTIONS, NUMBERS),
        ("exact", "decimal(12, 2)", FRACTIONS, NUMBERS),
        ("small", "tinyint unsigned", &["0", "24", "255"], NUMBERS),
        ("born", "year", &["2024", "1999"], NUMBERS),
        ("zoned", "timestamp(2) NULL", &[TIMES[0], TIMES[1], TIMES[2], "0"], INSTANTS),
        ("moment", "datetime", TIMES, INSTANTS),
        ("day", "date", &["'2024-03-01'", "'2024-02-29'", "'0000-00-00'", "'2024-03-00'"], INSTANTS),
    ];
    loses_no_row(&(mariadb(&awkward_table(&columns)) + "?sslmode=disable"), &columns, 20);
}

const VERSIONS: &str = "DROP TABLE IF EXISTS earlier; DROP TABLE IF EXISTS later; \
    CREATE TABLE earlier (id int NOT NULL, n bigint NOT NULL, note varchar(9), day date, gone int); \
    CREATE TABLE later (id int NOT NULL, n int, note varchar(9), day date, came decimal(5,2)); \
    INSERT INTO earlier VALUES (1, 1, 'a', '2024-01-01', 1), (2, 2, 'b', '2024-03-01', 2), (3, 3, 'b', '2024-03-05', 3), \
        (4, 4, 'c', NULL, 4), (5, 5, 'c', '2024-02-29', 5); \
    INSERT INTO later VALUES (1, 9, NULL, '2024-01-01', 1), (2, 2, NULL, '2024-03-01', 2), (3, 3, 'b', '2024-03-05', 3), \
        (4, NULL, NULL, NULL, 4), (5, 9, 'c', '2024-02-29', 5), (6, 6, 'd', '2024-03-08', 6)";

fn counts_and_windows_are_those_of_the_rows(url: &str) {
    let folder = Folder::new();
    let diff = |options: &str| folder.command(&format!("diff {url}#earlier {url}#later --json {options}"));

    let mut options = Options::default();
    let whole = ["earlier", "later"].map(|table| datasemver::profile(format!("{url}#{table}"), &options).unwrap());
    options.schema_only = true;
    let counted = analyze(format!("{url}#earlier"), format!("{url}#later"), &options).unwrap();
    let told = |report: &datasemver::Report| {
        report.findings().iter().map(|finding| finding.change().description().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(told(&counted), told(&datasemver::compare(&whole[0], &whole[1], &options).unwrap()));
    assert!(["nulls_introduced", "nullability_relaxed"].iter().all(|kind| kinds(&counted).contains(kind)));

    let counts = |report: &serde_json::Value| {
        ["equal", "unequal", "left_only", "right_only"].map(|count| report["rows"][count].as_u64().unwrap())
    };
    let week = Run::of(&mut diff("-k id --cursor day --bounded 7d")).json();
    assert_eq!(counts(&week), [1, 1, 0, 1]);
    assert_eq!(week["scope"]["where"], "\"day\" >= '2024-03-01'");
    assert_eq!(week["diff"]["old"]["row_count"], 2);
    assert_eq!(counts(&Run::of(&mut diff("-k id --cursor id --bounded 1.5")).json()), [0, 1, 0, 1]);
    // The window ends at the greatest cursor of the rows that the filter keeps, whether or not the database can tell those.
    for filter in ["note = 'b'", "lower(note) = 'b'"] {
        let report = Run::of(diff("-k id --cursor day --bounded 4d").args(["--where", filter])).json();
        assert_eq!(counts(&report), [1, 0, 1, 0], "{filter}");
    }
    Run::of(&mut diff("-k id --cursor day --bounded 7")).refused("does not measure");
    Run::of(diff("--columns id").args(["--where", "nots = 'b'"])).refused("did you mean 'note'");
    Run::of(&mut diff("--schema-only --columns nots")).refused("did you mean 'note'");
    Run::of(diff("--schema-only").args(["--where", "note = 5"])).refused("holds text");
}

#[test]
fn a_file_of_a_database_gives_counts_and_windows() {
    let folder = Folder::new();
    counts_and_windows_are_those_of_the_rows(&sqlite(&folder, "a.db", VERSIONS));
    #[cfg(feature = "duckdb")]
    counts_and_windows_are_those_of_the_rows(&duckdb(&folder, VERSIONS));
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn a_server_gives_counts_and_windows() {
    for url in [postgres(VERSIONS), mariadb(VERSIONS)] {
        counts_and_windows_are_those_of_the_rows(&url);
    }
}
