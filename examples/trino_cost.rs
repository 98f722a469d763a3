//! What a comparison on Trino costs, at a scale of TPC-H: `trino_cost SCALE [--approximate]`, under `.ci/trino`.
//!
//! It stores `orders` and a changed copy as Iceberg tables, and compares them with no key named.

use std::error::Error;

use datasemver::{Options, analyze};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// One row in 100 is revised, one in 1,000 removed, and one in 1,000 added.
const CHANGED_COPY: &str = "SELECT orderkey + IF(orderkey % 1000 = 1, 1000000000000, 0) AS orderkey, custkey, orderstatus,
    IF(orderkey % 100 = 2, totalprice + 1, totalprice) AS totalprice, orderdate, orderpriority, clerk, shippriority, comment";

fn main() -> Result<()> {
    let server = std::env::var("DATASEMVER_TEST_TRINO")?;
    let scale = std::env::args().nth(1).ok_or("name a scale, such as 0.1")?;
    let name = format!("orders_{}", scale.replace('.', "_"));
    let orders = format!("tpch.\"sf{scale}\".orders");
    run(&server, "CREATE SCHEMA IF NOT EXISTS iceberg.cost WITH (location = 's3://tests/cost')")?;
    run(&server, &format!("CREATE TABLE IF NOT EXISTS iceberg.cost.{name}_old AS SELECT * FROM {orders}"))?;
    run(&server, &format!("CREATE TABLE IF NOT EXISTS iceberg.cost.{name}_new AS {CHANGED_COPY} FROM {orders}"))?;

    let application = format!("cost-{}", std::process::id());
    let url = |side: &str| format!("trino://tester@{server}/iceberg/cost?application_name={application}#{name}_{side}");
    let mut options = Options::default();
    options.approximate = std::env::args().any(|argument| argument == "--approximate");
    let report = analyze(url("old"), url("new"), &options)?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    println!("{report}");
    println!("received {} bytes", options.read.progress.bytes_received());
    println!("{}", status.lines().find(|line| line.starts_with("VmHWM")).unwrap_or_default());

    let ids = run(
        &server,
        &format!("SELECT query_id FROM system.runtime.queries WHERE source = '{application}' ORDER BY created"),
    )?;
    for id in ids.iter().filter_map(|row| row[0].as_str()) {
        let stats = get(&format!("http://{server}/v1/query/{id}"))?["queryStats"].take();
        let figures =
            ["physicalInputPositions", "totalCpuTime", "peakUserMemoryReservation", "internalNetworkInputDataSize"];
        println!("{}", figures.map(|figure| format!("{figure} {}", stats[figure])).join(", "));
    }
    Ok(())
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

fn get(url: &str) -> Result<Value> {
    Ok(serde_json::from_reader(agent().get(url).header("X-Trino-User", "admin").call()?.body_mut().as_reader())?)
}

fn run(server: &str, statement: &str) -> Result<Vec<Value>> {
    let mut response =
        agent().post(format!("http://{server}/v1/statement")).header("X-Trino-User", "admin").send(statement)?;
    let mut page: Value = serde_json::from_reader(response.body_mut().as_reader())?;
    let mut rows = Vec::new();
    loop {
        if let Some(message) = page["error"]["message"].as_str() {
            return Err(message.into());
        }
        rows.extend(page["data"].as_array().cloned().unwrap_or_default());
        let Some(next) = page["nextUri"].as_str() else { return Ok(rows) };
        page = get(next)?;
    }
}
