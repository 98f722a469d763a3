//! PostgreSQL's own settings. Each case is put to `psql` too, which must read the same table or be refused as well.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::databases::{mariadb, postgres, variable};
use crate::support::{Folder, Run, isolate};

/// A user with a home folder, and a table that has one row in `public` and two in the schema of its own name.
struct Client {
    home: Folder,
    table: &'static str,
    password: String,
    port: String,
}

impl Client {
    fn new(table: &'static str) -> Self {
        let url = postgres(&format!(
            "DROP SCHEMA IF EXISTS {table} CASCADE; DROP TABLE IF EXISTS {table}; CREATE SCHEMA {table};
            CREATE TABLE {table} AS SELECT 1 AS n; CREATE TABLE {table}.{table} AS SELECT generate_series(1, 2) AS n"
        ));
        let parts: Vec<&str> = url.split([':', '@', '/']).collect();
        Self { home: Folder::new(), table, password: parts[4].into(), port: parts[6].into() }
    }

    fn url(&self, user: &str) -> String {
        format!("postgresql://{user}@127.0.0.1:{}/tests", self.port)
    }

    fn url_with_password(&self) -> String {
        self.url(&format!("tester:{}", self.password))
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>, mode: u32) {
        fs::set_permissions(self.home.write(name, content), Permissions::from_mode(mode)).unwrap();
    }

    fn copy(&self, from_variable: &str, name: &str, mode: u32) {
        self.write(name, fs::read(variable(from_variable)).unwrap(), mode);
    }

    /// This program's run, and that of `psql`.
    fn runs(&self, url: &str, variables: &[(&str, &str)]) -> [Run; 2] {
        let mut own = self.home.command(&format!("profile {url}#{} -o -", self.table));
        let mut psql = Command::new(variable("PSQL"));
        isolate(&mut psql).args(["-XwAtc", &format!("SELECT count(*) FROM {}", self.table), url]);
        [&mut own, &mut psql].map(|command| {
            Run::of(command.current_dir(self.home.path("")).env("HOME", self.home.path("")).envs(variables.to_vec()))
        })
    }

    #[track_caller]
    fn reads(&self, url: &str, variables: &[(&str, &str)], rows: u64) {
        let [own, psql] = self.runs(url, variables);
        assert_eq!(psql.ok().trim(), rows.to_string());
        assert_eq!(own.json()["dataset"]["row_count"], rows);
    }

    #[track_caller]
    fn is_refused(&self, url: &str, variables: &[(&str, &str)], saying: &str) {
        let [own, psql] = self.runs(url, variables);
        assert_eq!(psql.code, 2, "{psql:?}");
        assert!(!own.refused(saying).contains(&self.password));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn variables_fill_in_what_the_url_leaves_out() {
    let client = Client::new("by_variables");
    let options = ("PGOPTIONS", "-c search_path=by_variables");
    let all = [
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &client.port),
        ("PGUSER", "tester"),
        ("PGPASSWORD", &client.password),
        ("PGDATABASE", "tests"),
        ("PGCONNECT_TIMEOUT", "0"),
        options,
    ];
    client.reads("postgresql://", &all, 2);

    let url = client.url_with_password();
    let wrong = ["PGPORT", "PGUSER", "PGPASSWORD", "PGDATABASE", "PGSSLMODE"].map(|name| (name, "wrong"));
    client.reads(&format!("{url}?sslmode=require"), &wrong, 1);
    client.reads(&format!("{url}?options=-c%20search_path%3Dpublic"), &[options], 1);
    client.reads(&format!("{url}?options="), &[options], 1);
    client.reads(&format!("{}?dbname=tests", url.replace("/tests", "/wrong")), &[], 1);
    client.reads(&url.replace("127.0.0.1", "localhost"), &[("PGHOSTADDR", "127.0.0.1")], 1);
    client.is_refused("postgresql://127.0.0.1", &[("PGPORT", "x")], "PGPORT");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_password_file_is_used_if_it_is_private() {
    let client = Client::new("by_password_file");
    let url = client.url("tester");
    let lines =
        format!("*:1:*:*:wrong\n127.0.0.1:{}:tests:test\\er:\\{}:\n*:*:*:*:wrong\n", client.port, client.password);
    client.is_refused(&url, &[], "password");
    client.write("elsewhere", &lines, 0o600);
    client.reads(&url, &[("PGPASSFILE", "elsewhere")], 1);
    client.reads(&format!("{url}?passfile=elsewhere"), &[("PGPASSFILE", "missing")], 1);

    client.write(".pgpass", &lines, 0o600);
    client.reads(&url, &[], 1);
    client.is_refused(&url, &[("PGPASSWORD", "wrong")], "password");
    client.is_refused(&client.url("tls_only"), &[], "password");
    client.write(".pgpass", &lines, 0o640);
    client.is_refused(&url, &[], "chmod 600");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn channel_binding_can_be_required() {
    let client = Client::new("by_binding");
    let url = client.url_with_password();
    client.reads(&format!("{url}?channel_binding=require"), &[], 1);
    client.is_refused(&format!("{url}?sslmode=disable"), &[("PGCHANNELBINDING", "require")], "channel binding");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_certificate_logs_in_to_postgres() {
    let client = Client::new("by_certificate");
    let url = client.url("certified");
    client.is_refused(&url, &[], "sslcert");
    client.copy("CERTIFICATE", "me.pem", 0o644);
    client.copy("PRIVATE_KEY", "me.key", 0o600);
    client.reads(&format!("{url}?sslcert=me.pem&sslkey=me.key"), &[], 1);
    client.reads(&url, &[("PGSSLCERT", "me.pem"), ("PGSSLKEY", "me.key")], 1);
    client.is_refused(&url, &[("PGSSLCERT", "me.pem"), ("PGSSLKEY", "me.pem")], "no private key");
    client.is_refused(&url, &[("PGSSLCERT", &variable("AUTHORITY")), ("PGSSLKEY", "me.key")], "not the key of");

    client.copy("CERTIFICATE", ".postgresql/postgresql.crt", 0o644);
    client.copy("PRIVATE_KEY", ".postgresql/postgresql.key", 0o600);
    client.reads(&url, &[], 1);
    client.copy("PRIVATE_KEY", ".postgresql/postgresql.key", 0o644);
    client.is_refused(&url, &[], "chmod 600");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_authority_in_the_home_folder_is_trusted() {
    let client = Client::new("by_authority");
    let url = client.url_with_password();
    client.copy("AUTHORITY", ".postgresql/root.crt", 0o644);
    client.reads(&url, &[("PGSSLMODE", "verify-full")], 1);
    client.copy("OTHER_AUTHORITY", ".postgresql/root.crt", 0o644);
    client.is_refused(&url, &[("PGSSLMODE", "require")], "certificate");
    client.reads(&url, &[], 1);
}

#[test]
#[ignore = "needs MariaDB"]
fn a_certificate_logs_in_to_mariadb() {
    let url = mariadb("CREATE TABLE IF NOT EXISTS by_certificate (a INT)");
    let url = format!("mysql://certified@{}", url.split_once('@').unwrap().1);
    let run = |query: &str| Folder::new().run(&format!("profile {url}?{query}#by_certificate"));
    run(&format!("ssl-cert={}&ssl-key={}", variable("CERTIFICATE"), variable("PRIVATE_KEY"))).ok();
    run("").refused("certified");
    run("ssl-cert=missing.pem").refused("missing.pem");
}

#[test]
fn a_setting_that_cannot_be_followed_is_refused() {
    let folder = Folder::new();
    for (name, value) in [("PGSERVICE", "prod"), ("PGTARGETSESSIONATTRS", "standby"), ("PGGSSENCMODE", "require")] {
        let refusal = Run::of(folder.command("profile postgresql://127.0.0.1:1/db#t").env(name, value)).refused(name);
        assert!(refusal.contains("is not supported"), "{refusal}");
    }
    folder.run("profile postgresql://127.0.0.1:1/db?service=prod#t").refused("service is not supported");
    folder.run("profile postgresql://127.0.0.1,127.0.0.1:1/db#t").refused("several hosts");
    folder.run("profile mysql://127.0.0.1:1/db?options=x#t").refused("unknown");
}
