//! Trino as a user meets it: logins, versions, one side elsewhere, wide tables, and a cluster that fails.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::cluster::{create, load_csv, sql, statements_of, url, variable};
use crate::support::{Folder, Run};

/// As `application`, so that its statements can be told from those of other tests.
fn url_for(application: &str, table: &str) -> String {
    url(table).replacen('#', &format!("?application_name={application}#"), 1)
}

fn kinds(report: &Value) -> Vec<&str> {
    report["diff"]["changes"].as_array().unwrap().iter().map(|change| change["type"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs Trino"]
fn a_password_or_a_token_logs_in_over_tls_and_is_never_shown() {
    let (password, token, authority) = (variable("TRINO_PASSWORD"), variable("TRINO_TOKEN"), variable("AUTHORITY"));
    let address =
        |login: &str, settings: &str| format!("trino://{login}@{}/tpch/tiny?{settings}#region", variable("TRINO_TLS"));
    let profile = |address: String, variables: &[(&str, &str)]| {
        let run =
            Run::of(Folder::new().command("profile --schema-only -o -").arg(address).envs(variables.iter().copied()));
        assert!([&password, &token, "wrong-one"].iter().all(|secret| !format!("{run:?}").contains(secret)), "{run:?}");
        run
    };
    let trusting = format!("sslrootcert={authority}");
    for run in [
        profile(address(&format!("tester:{password}"), &trusting), &[]),
        profile(address("tester", ""), &[("TRINO_PASSWORD", &password), ("SSL_CERT_FILE", &authority)]),
        profile(address("tester", &format!("{trusting}&access_token={token}")), &[]),
        profile(address("tester", &trusting), &[("TRINO_ACCESS_TOKEN", &token)]),
    ] {
        assert_eq!(run.json()["dataset"]["row_count"], 5);
    }
    profile(address("tester:wrong-one", &trusting), &[]).refused("401");
    let other = format!("sslrootcert={}", variable("OTHER_AUTHORITY"));
    profile(address(&format!("tester:{password}"), &other), &[]).refused("UnknownIssuer");
}

#[test]
#[ignore = "needs Trino"]
fn the_versions_of_an_iceberg_table_compare_by_snapshot_and_by_time() {
    sql("CREATE SCHEMA IF NOT EXISTS iceberg.lake WITH (location = 's3://tests/iceberg')");
    sql("DROP TABLE IF EXISTS iceberg.lake.orders");
    sql("CREATE TABLE iceberg.lake.orders (id bigint NOT NULL, total double)");
    sql("INSERT INTO iceberg.lake.orders SELECT orderkey, totalprice FROM tpch.tiny.orders WHERE orderkey < 2000");
    let first = sql(
        r#"SELECT snapshot_id, to_iso8601(committed_at) FROM iceberg.lake."orders$snapshots" ORDER BY 2 DESC LIMIT 1"#,
    )
    .remove(0);
    sql("UPDATE iceberg.lake.orders SET total = total * 100");

    let table = url("iceberg.lake.orders");
    for version in [first[0].to_string(), first[1].as_str().unwrap().to_owned()] {
        let old = format!("{table}@{version}");
        let report = Run::of(Folder::new().command("diff --json --key id").args([&old, &table])).json();
        assert_eq!((&report["old_source"], &report["rows"]["unequal"]), (&old.into(), &503.into()));
        assert!(report["bump"] == "major" && kinds(&report).contains(&"values_rescaled"), "{report}");
    }
    Run::of(Folder::new().command("profile -o -").arg(format!("{table}@1"))).refused("snapshot");
}

#[test]
#[ignore = "needs Trino"]
fn a_table_raises_no_alarm_against_its_own_export() {
    let folder = Folder::new();
    let line = |row: u32| {
        let note = if row.is_multiple_of(9) { "N/A".into() } else { format!("Note {row}") };
        format!(
            "{row},{},2026-01-{:02},{}.5,\"{row},25 €\",{note}\n",
            ["a", "b"][row as usize % 2],
            row / 20 + 1,
            row * 37 % 500
        )
    };
    let text = format!("id,label,day,amount,price,note\n{}", (1..500).map(line).collect::<String>());
    folder.write("export.csv", &text);
    load_csv("exported", &text);
    // Its numbers and dates are text in the table.
    let table = url(
        "(select cast(id as varchar) as id, label, cast(day as varchar) as day, amount, price, note from exported)",
    );
    Run::of(folder.command("profile -o table.profile.json").arg(&table)).ok();
    for [old, new] in [["export.csv", &table], ["table.profile.json", "export.csv"]] {
        let report = Run::of(folder.command("diff --json").args([old, new])).json();
        assert!(kinds(&report).is_empty() && report["identical"].is_null(), "{report}");
        assert!(report["notes"].to_string().contains("that those of 'price', 'note' are the same"), "{report}");
    }
    assert_eq!(Run::of(folder.command("diff --json table.profile.json").arg(&table)).json()["identical"], true);

    folder.edit("export.csv", ",37.5,", ",37.75,");
    assert_eq!(kinds(&folder.run("diff --json table.profile.json export.csv").json()), ["values_changed"]);
    let keyed = Run::of(folder.command("diff --json --key id export.csv").arg(&table)).json();
    assert!(keyed["rows"]["unequal"] == 1 && keyed["notes"].to_string().contains("downloaded 499 rows"), "{keyed}");
    Run::of(folder.command("diff --full export.csv").arg(&table)).refused("would have to be downloaded");
}

#[test]
#[ignore = "needs Trino"]
fn a_bad_batch_shows_against_a_stored_profile_and_under_approximate() {
    let days = |last: u32, factor: u32| {
        url(&format!(
            "(select d * 50 + s as id, date '2026-01-01' + d * interval '1' day as day, s as store, \
             (100 + s + (d * s) % 7 / 10e0) * if(d > 59, {factor}, 1) as sales \
             from unnest(sequence(0, {last})) as a (d) cross join unnest(sequence(1, 40)) as b (s))"
        ))
    };
    let folder = Folder::new();
    Run::of(folder.command("profile --approximate -o old.profile.json").arg(days(59, 1))).ok();
    assert!(folder.read("old.profile.json").contains("trino-sketch"));
    for (factor, bump) in [(1, "minor"), (100, "major")] {
        let report = Run::of(folder.command("diff --json old.profile.json").arg(days(66, factor))).json();
        assert_eq!((&report["bump"], &report["update"]["kind"]), (&bump.into(), &"append".into()), "{report}");
        assert!(report["notes"].to_string().contains("--approximate"), "{report}");
    }
}

#[test]
#[ignore = "needs Trino"]
fn every_table_of_two_schemas_is_compared() {
    for (schema, rows) in [("prod", 25), ("dev", 5)] {
        sql(&format!("CREATE SCHEMA IF NOT EXISTS {schema}"));
        create(&format!("{schema}.region"), "SELECT * FROM tpch.tiny.region");
        create(&format!("{schema}.nation"), &format!("SELECT * FROM tpch.tiny.nation WHERE nationkey < {rows}"));
    }
    let [prod, dev] = ["prod", "dev"].map(|schema| url("*").replace("default", schema));
    let folder = Folder::new();
    let of_schemas = Run::of(folder.command("diff --json").args([&prod, &dev])).json();
    let bumps = |run: &Value| -> Vec<String> {
        run["datasets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|dataset| format!("{} {}", dataset["name"], dataset["bump"]))
            .collect()
    };
    assert_eq!(bumps(&of_schemas), [r#""nation" "major""#, r#""region" null"#]);

    let [prod, dev] = [prod, dev].map(|schema| schema.replace("#*", ""));
    folder.write(
        "datasemver.toml",
        format!("[targets]\nprod = '{prod}'\ndev = '{dev}'\n[datasets.nation]\nkey = ['nationkey']\n"),
    );
    assert_eq!(bumps(&folder.run("diff prod:dev --json").json()), [r#""nation" "major""#]);
    Run::of(folder.command("profile").arg(url("prod.natoin"))).refused("did you mean 'nation'");
}

#[test]
#[ignore = "needs Trino"]
fn a_thousand_columns_take_no_more_scans_than_a_few() {
    let scans = |columns: usize| {
        let column = |nth: usize| {
            [format!("n * {nth}"), format!("n / {nth}e0"), format!("'v' || CAST(n % {nth} AS varchar)")][nth % 3]
                .clone()
        };
        let list: Vec<String> = (1..=columns).map(|nth| format!("{} AS c{nth}", column(nth))).collect();
        create(
            &format!("wide{columns}"),
            &format!("SELECT n AS id, {} FROM UNNEST(sequence(1, 20)) AS t (n)", list.join(", ")),
        );
        let application = format!("wide{columns}-{}", fastrand::u32(..));
        let [old, new] = [format!("wide{columns}"), format!("(select * from wide{columns} where id <> 7)")]
            .map(|table| url_for(&application, &table));
        assert_eq!(
            Run::of(Folder::new().command("diff --json --key id").args([old, new])).json()["rows"]["left_only"],
            1
        );
        statements_of(&application).len()
    };
    assert_eq!(scans(1000), scans(6));
}

#[test]
#[ignore = "needs Trino"]
fn explain_prints_the_statements_and_runs_none() {
    let application = format!("explained-{}", fastrand::u32(..));
    let table = url_for(&application, "tpch.sf100000.orders");
    let folder = Folder::new();
    folder.write("contract.yml", "columns:\n  - {name: orderkey, primary_key: true}\n");
    let comparison = Run::of(folder.command("diff --explain").args([&table, &table])).ok();
    assert!(
        comparison.contains(r#"FROM "tpch"."sf100000"."orders""#) && comparison.contains("UNION ALL"),
        "{comparison}"
    );
    assert!(Run::of(folder.command("profile --explain").arg(&table)).ok().contains("width_bucket"));
    assert!(Run::of(folder.command("contract check --explain contract.yml").arg(&table)).ok().contains("repeat a key"));
    let is_lookup = |statement: &str| statement.ends_with("LIMIT 0") || statement.contains("information_schema");
    assert!(statements_of(&application).iter().all(|(_, statement)| is_lookup(statement)));
}

#[test]
#[ignore = "needs Trino"]
fn a_query_that_writes_or_wavers_is_refused() {
    create("guarded", "SELECT 1 AS x");
    for query in ["(select 1) x, (select 2)", "(/**/ drop table guarded)", "(select 1; drop table guarded)"] {
        Run::of(Folder::new().command("profile -o -").arg(url(query))).refused("one SELECT that only reads");
    }
    assert_eq!(sql("SELECT x FROM guarded").len(), 1);
    let wavering = url("(select n, random() as x from unnest(sequence(1, 9000)) as t (n) where random() < 0.5)");
    Run::of(Folder::new().command("profile -o -").arg(wavering)).refused("changed between two statements");
}

/// A profile that would take days, once the cluster is at work on it.
fn start_endless_profile(application: &str) -> Child {
    let mut command = Folder::new().command("profile --approximate -o -");
    command.current_dir(env!("CARGO_TARGET_TMPDIR")).arg(url_for(application, "tpch.sf100000.orders"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for _ in 0..600 {
        if statements_of(application)
            .iter()
            .any(|(state, statement)| state == "RUNNING" && statement.starts_with("WITH"))
        {
            return child;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    panic!("the statement never ran: {:?}", child.wait_with_output());
}

fn signal(name: &str, process: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

#[test]
#[ignore = "needs Trino"]
fn ctrl_c_leaves_no_statement_running() {
    let application = format!("interrupted-{}", fastrand::u32(..));
    let mut child = start_endless_profile(&application);
    signal("INT", &child.id().to_string());
    assert!(!child.wait().unwrap().success());
    // The cluster gives up on its own only after five minutes.
    for _ in 0..100 {
        let states: Vec<String> = statements_of(&application).into_iter().map(|(state, _)| state).collect();
        if states.iter().all(|state| state == "FINISHED" || state == "FAILED") {
            return assert_eq!(states.last().unwrap(), "FAILED");
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    panic!("a statement is still running");
}

/// It leaves the cluster without a worker, so `.ci/run` runs it last, and alone.
#[test]
#[ignore = "needs Trino"]
fn a_lost_worker_is_an_error_with_the_engines_message() {
    let child = start_endless_profile("abandoned");
    signal("KILL", &variable("TRINO_WORKER"));
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "{message}");
    assert!(message.contains("Trino says: ") && message.contains("worker"), "{message}");
}
