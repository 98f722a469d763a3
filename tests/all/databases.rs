//! Against the servers that `.ci/databases` starts, which sets the variables that name them.

use datasemver::analyze;
use mysql::prelude::Queryable;

use crate::support::{Folder, Run, assert_same, keyed, kinds};
use crate::writers::{every_format, sample, sql};

pub fn variable(name: &str) -> String {
    std::env::var(format!("DATASEMVER_TEST_{name}")).expect("run this test through .ci/databases")
}

pub fn postgres_client() -> postgres::Client {
    postgres::Client::connect(&variable("POSTGRES"), postgres::NoTls).unwrap()
}

pub fn postgres(statements: &str) -> String {
    postgres_client().batch_execute(statements).unwrap();
    variable("POSTGRES")
}

pub fn mariadb_client() -> mysql::Conn {
    let options = mysql::Opts::from_url(&variable("MARIADB")).unwrap();
    mysql::Conn::new(mysql::OptsBuilder::from_opts(options).prefer_socket(false)).unwrap()
}

pub fn mariadb(statements: &str) -> String {
    let mut connection = mariadb_client();
    statements.split("; ").for_each(|statement| connection.query_drop(statement).unwrap());
    variable("MARIADB")
}

pub fn types(source: &str) -> Vec<String> {
    let profile = Run::of(Folder::new().command("profile -o -").arg(source)).json();
    profile["dataset"]["columns"]
        .as_object()
        .unwrap()
        .values()
        .map(|column| column["logical_type"].as_str().unwrap().into())
        .collect()
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn one_table_is_the_same_in_every_file_and_server() {
    let (folder, statements) = (Folder::new(), sql("orders", &sample()));
    let servers = [postgres(&statements), mariadb(&statements)].map(|url| url + "#orders");
    for other in every_format(&folder, &sample()).iter().chain(&servers) {
        for server in &servers {
            let report = analyze(other, server, &keyed(&["id"])).unwrap();
            assert!(report.findings().is_empty() && report.rows().unwrap().equal() == 50, "{report}");
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn an_empty_text_is_no_null() {
    let statements = "DROP TABLE IF EXISTS blanks; CREATE TABLE blanks (id int, v text); \
        INSERT INTO blanks VALUES (1, ''), (2, NULL), (3, 'x')";
    let folder = Folder::new();
    let json = folder.write("a.json", r#"[{"id": 1, "v": null}, {"id": 2, "v": null}, {"id": 3, "v": "x"}]"#);
    let csv = folder.write("a.csv", "id,v\n1,\n2,\n3,x\n");
    for server in [postgres(statements), mariadb(statements)].map(|url| url + "#blanks") {
        for (file, equal) in [(&json, 2), (&csv, 3)] {
            assert_eq!(analyze(&server, file.as_path(), &keyed(&["id"])).unwrap().rows().unwrap().equal(), equal);
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_types_keep_their_values() {
    let url = postgres(
        r#"DROP SCHEMA IF EXISTS shop CASCADE; CREATE SCHEMA shop; CREATE TYPE shop.mood AS ENUM ('calm');
        CREATE TABLE shop.kinds (n int, d numeric(30,4), r real, at timestamptz, u uuid, j jsonb, m shop.mood, a int[]);
        INSERT INTO shop.kinds VALUES (1, 12345678901234567890123456.0001, 0.1, '2025-06-01 12:00+02',
            '00000000-0000-4000-8000-00000000000a', '{"b": 1, "a": 2}', 'calm', '{1,2}')"#,
    );
    let source = format!("{url}#shop.kinds");
    assert_eq!(types(&source).join(" "), "int32 decimal(30,4) float32 timestamp[UTC] uuid json enum list<int32>");
    let same = r#"n,d,r,at,u,j,m,a
1,12345678901234567890123456.0001,0.1,2025-06-01T10:00:00Z,00000000-0000-4000-8000-00000000000a,"{""a"":2,""b"":1}",calm,"[1,2]"
"#;
    assert_same(&analyze(Folder::new().write("a.csv", same), source, &keyed(&["n"])).unwrap());
}

#[test]
#[ignore = "needs MariaDB"]
fn mariadb_types_keep_their_values() {
    let url = mariadb(
        "DROP TABLE IF EXISTS kinds; CREATE TABLE kinds (n BIGINT UNSIGNED, d DECIMAL(30,4), r FLOAT, at TIMESTAMP NULL, m ENUM('calm'), z VARCHAR(5)); \
        SET time_zone = '+02:00'; INSERT INTO kinds VALUES (18446744073709551615, 12345678901234567890123456.0001, 1.2345678, '2025-06-01 12:00', 'calm', '01234')",
    );
    let source = format!("{url}#kinds");
    assert_eq!(types(&source).join(" "), "uint64 decimal(30,4) float32 timestamp[UTC] enum string(5)");
    let same = "n,d,r,at,m,z\n18446744073709551615,12345678901234567890123456.0001,1.2345678,2025-06-01T10:00:00Z,calm,01234\n";
    assert_same(&analyze(Folder::new().write("a.csv", same), source, &keyed(&["n"])).unwrap());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_addresses_and_distant_dates_keep_their_values() {
    let url = postgres(
        "DROP TABLE IF EXISTS hosts, eras; CREATE TABLE hosts (a inet); INSERT INTO hosts VALUES ('10.0.0.1'), ('10.1.0.0/16'), ('::1');
        CREATE TABLE eras (day date, at timestamptz);
        INSERT INTO eras VALUES ('0044-03-15 BC', '0001-02-29 10:00Z BC'), ('12345-06-07', '10000-01-01 00:00Z')",
    );
    let folder = Folder::new();
    let export = folder.write("a.csv", "a\n10.0.0.1\n10.1.0.0/16\n::1\n");
    assert_same(&analyze(export, format!("{url}#hosts"), &keyed(&[])).unwrap());
    let profile = folder.run(&format!("profile {url}#eras -o -")).json();
    let digests = profile["dataset"]["detail"]["digests"].as_array().unwrap();
    let days_since_1970: Vec<_> = digests.iter().flat_map(|days| [&days["first"][0], &days["last"][0]]).collect();
    assert_eq!(days_since_1970, [-735_160, 3_789_548, -719_469, 2_932_897]);
}

#[test]
#[ignore = "needs MariaDB"]
fn mariadb_json_is_compared_by_content_and_ed25519_logs_in() {
    let url = mariadb(
        r#"DROP TABLE IF EXISTS documents; CREATE TABLE documents (j JSON, t LONGTEXT); INSERT INTO documents VALUES ('{"b": 1, "a": 2}', '[ 1 ]')"#,
    );
    let source = format!("{}#documents", url.replace("//tester:", "//signer:"));
    assert_eq!(types(&source), ["json", "string"]);
    let same = "j,t\n\"{\"\"a\"\":2,\"\"b\"\":1}\",[ 1 ]\n";
    assert_same(&analyze(Folder::new().write("a.csv", same), source, &keyed(&[])).unwrap());
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn declared_types_and_nullability_are_compared() {
    let statements =
        "DROP TABLE IF EXISTS tight, loose; CREATE TABLE tight (a BIGINT NOT NULL); CREATE TABLE loose (a INT)";
    for url in [postgres(statements), mariadb(statements)] {
        let report = analyze(format!("{url}#tight"), format!("{url}#loose"), &keyed(&[])).unwrap();
        assert_eq!(kinds(&report), ["type_changed_incompatible", "nullability_relaxed"]);
    }
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn a_table_name_is_only_ever_a_name() {
    let statements = |quote: char| format!("CREATE TABLE IF NOT EXISTS {quote}odd{quote}{quote} --name{quote} (a INT)");
    for (url, quote) in [(postgres(&statements('"')), '"'), (mariadb(&statements('`')), '`')] {
        assert_eq!(types(&format!("{url}#odd{quote}%20--name")), ["int32"]);
        Folder::new().run(&format!("profile {url}#odd;select")).refused("odd;select");
    }
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn tls_is_verified_against_the_given_authority() {
    let (folder, statement) = (Folder::new(), "CREATE TABLE IF NOT EXISTS secured (a INT)");
    for url in [postgres(statement), mariadb(statement)] {
        // This account is let in over TLS only.
        let run =
            |query: &str| folder.run(&format!("profile {}?{query}#secured", url.replace("//tester:", "//tls_only:")));
        run("sslmode=require").ok();
        run(&format!("sslmode=verify-full&sslrootcert={}", variable("AUTHORITY"))).ok();
        run(&format!("sslmode=verify-full&sslrootcert={}", variable("OTHER_AUTHORITY"))).refused("certificate");
        run("sslmode=verify-full").refused("certificate");
        run("sslmode=disable").refused("tls_only");
    }
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn the_password_comes_from_the_environment_and_goes_nowhere() {
    let (folder, statement) = (Folder::new(), "CREATE TABLE IF NOT EXISTS hidden (a INT)");
    for url in [postgres(statement), mariadb(statement)] {
        let password = url.split([':', '@']).nth(2).unwrap();
        let shown = folder.run(&format!("diff {url}#hidden {url}#hidden --json")).ok()
            + &folder.run(&format!("profile {url}#hidden")).ok();
        let wrong =
            folder.run(&format!("profile {}#hidden", url.replace(password, &format!("{password}x")))).refused("tester");
        assert!(!(shown + &wrong + &folder.read("hidden.profile.json")).contains(password));
        let without = url.replace(&format!(":{password}"), "");
        Run::of(folder.command(&format!("profile {without}#hidden")).env("DATASEMVER_DB_PASSWORD", password)).ok();
    }
}

#[test]
fn a_silent_server_is_given_up_on() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for scheme in ["postgresql", "mysql"] {
        let url = format!("{scheme}://me:hunter2@{}/db?connect_timeout=1#t", listener.local_addr().unwrap());
        assert!(!Folder::new().run(&format!("profile {url}")).refused("connect_timeout").contains("hunter2"));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rename_in_a_live_table_is_refused_until_it_is_versioned_and_announced() {
    let url = postgres(
        "DROP SCHEMA IF EXISTS oltp CASCADE; CREATE SCHEMA oltp;
        CREATE TABLE oltp.customers (id int); INSERT INTO oltp.customers VALUES (7);
        CREATE TABLE oltp.orders (id bigint PRIMARY KEY, customer bigint, total_cents int NOT NULL);
        INSERT INTO oltp.orders VALUES (1, 7, 100)",
    );
    let folder = Folder::new();
    let contract = "table: orders\nschema: oltp\nversion: 3\nbreaking_changes_require: 14_days_notice\ncolumns:
  - {name: id, type: bigint, primary_key: true}
  - {name: customer, type: int8, references: customers.id}
  - {name: total_cents, type: integer, nullable: false}\n";
    folder.write("old.yml", contract);
    let check =
        |file: &str| Run::of(folder.command(&format!("contract check --strict --fail-on-unchecked {file}")).arg(&url));
    check("old.yml").ok();

    postgres("ALTER TABLE oltp.orders RENAME total_cents TO amount_cents");
    let refused = check("old.yml");
    assert!(refused.code == 1 && refused.out.contains("looks renamed to 'amount_cents'"), "{refused:?}");
    let gate = || folder.run("contract diff old.yml new.yml --now 2026-12-20").code;
    folder.write("new.yml", contract.replace("total_", "amount_"));
    assert_eq!(gate(), 1);
    folder.edit("new.yml", "version: 3", "version: 4\nnotice_given: 2026-12-01");
    assert_eq!((gate(), check("new.yml").code), (0, 0));

    postgres("ALTER TABLE oltp.orders ALTER amount_cents TYPE bigint");
    assert!(check("new.yml").out.contains("is bigint, and the contract says integer"));
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn a_contract_of_several_tables_runs_its_queries_on_each_server() {
    let tables = "CREATE TABLE @Ruled Orders@ (@Net Total@ integer, buyer integer); INSERT INTO @Ruled Orders@ VALUES (5, 1), (-1, 2); \
        CREATE TABLE ruled_buyers (id integer); INSERT INTO ruled_buyers VALUES (1)";
    let folder = Folder::new();
    folder.write(
        "c.yml",
        "apiVersion: v3.1.0\nkind: DataContract\nschema:
- {name: buyers, physicalName: ruled_buyers, properties: [{name: id}]}
- name: Ruled Orders
  properties:
  - {name: buyer, relationships: [{to: buyers.id}]}
  - name: Net Total
    quality:
    - {type: sql, query: 'SELECT count(*) FROM {object} WHERE {property} < 0', mustBe: 0}
    - {type: sql, query: 'WITH gone AS (DELETE FROM {object} RETURNING 1) SELECT count(*) FROM gone', mustBe: 2}
    - {type: sql, query: 'SELECT avg({property}) FROM {object};', mustBe: 2}
    - {type: sql, query: 'SELECT max({property}) > 0 FROM {object}', mustBe: true}",
    );
    let postgres = postgres(&tables.replace('@', "\""));
    for url in [format!("{postgres}#public.*"), postgres, mariadb(&tables.replace('@', "`"))] {
        let report = Run::of(folder.command("contract check --json c.yml").arg(url)).json();
        assert_eq!(
            crate::contracts::flagged_in(&report["tables"][1]),
            ["buyer references false 1", "Net Total quality false null", "Net Total quality null null"]
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL and MariaDB"]
fn a_live_table_passes_its_draft_and_serves_as_a_target() {
    let statements = "DROP TABLE IF EXISTS drafted; CREATE TABLE drafted (id int NOT NULL, price numeric(8,2), name varchar(9), \
        flag boolean, at timestamp, t time, j json); INSERT INTO drafted VALUES (1, 2.5, 'a', true, '2026-01-01 10:00', '10:00', '{}')";
    let folder = Folder::new();
    let [postgres, mariadb] = [postgres(statements), mariadb(statements)];
    for source in [&postgres, &mariadb].map(|url| format!("{url}#drafted")) {
        for form in ["", "--odcs"] {
            folder.write("c.yml", Run::of(folder.command(&format!("contract init {form}")).arg(&source)).ok());
            let run = Run::of(folder.command("contract check --strict c.yml").arg(&source));
            assert_eq!(run.code, 0, "{}", run.out);
        }
    }
    folder.write("datasemver.toml", "[targets]\nprod = '${PROD}'\ndev = '${DEV}'\n[datasets.drafted]\nkey = 'id'");
    let targets = [("PROD", postgres.clone()), ("DEV", postgres.replacen("postgresql:", "postgres:", 1))];
    let report = Run::of(folder.command("diff prod:dev --fail-on any --json").envs(targets)).json();
    assert_eq!(report["datasets"][0]["rows"]["equal"], 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn rows_that_a_policy_may_hide_get_a_note() {
    let url = postgres(
        "DROP TABLE IF EXISTS guarded, owned CASCADE;
        CREATE TABLE guarded AS SELECT generate_series(1, 10) AS n; CREATE TABLE owned AS TABLE guarded;
        CREATE POLICY few ON guarded USING (n <= 3); CREATE POLICY few ON owned USING (n <= 3);
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        ALTER TABLE owned ENABLE ROW LEVEL SECURITY;
        CREATE VIEW over_guarded AS TABLE guarded",
    );
    // Unless they are forced, a table's policies do not apply to its owner.
    for (table, rows, is_noted) in [("guarded", 3, true), ("over_guarded", 3, true), ("owned", 10, false)] {
        let profile = datasemver::profile(format!("{url}#{table}"), &Default::default()).unwrap();
        let has_note = profile.notes().iter().any(|note| note.contains("row-level security"));
        assert_eq!((profile.row_count(), has_note), (rows, is_noted), "{table}");
    }
}
