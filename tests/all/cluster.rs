//! The Trino that `.ci/trino` starts, as its administrator uses it.

use serde_json::Value;

use crate::web::client;

pub fn variable(name: &str) -> String {
    std::env::var(format!("DATASEMVER_TEST_{name}"))
        .unwrap_or_else(|_| panic!("run this under .ci/trino, which sets {name}"))
}

/// A table of the catalog `memory`, or whatever else may follow the `#`.
pub fn url(table: &str) -> String {
    format!("trino://tester@{}/memory/default#{table}", variable("TRINO"))
}

#[track_caller]
pub fn sql(statement: &str) -> Vec<Value> {
    let read = |mut response: ureq::http::Response<ureq::Body>| -> Value {
        serde_json::from_reader(response.body_mut().as_reader()).unwrap()
    };
    let first = client().post(format!("http://{}/v1/statement", variable("TRINO"))).header("X-Trino-User", "admin");
    let first = first.header("X-Trino-Catalog", "memory").header("X-Trino-Schema", "default");
    let mut page = read(first.header("X-Trino-Time-Zone", "UTC").send(statement).unwrap());
    let mut rows = Vec::new();
    loop {
        assert!(page["error"].is_null(), "{}: {statement:.300}", page["error"]["message"]);
        rows.extend(page["data"].as_array().cloned().unwrap_or_default());
        let Some(next) = page["nextUri"].as_str() else { return rows };
        page = read(client().get(next).header("X-Trino-User", "admin").call().unwrap());
    }
}

pub fn create(table: &str, query: &str) {
    sql(&format!("DROP TABLE IF EXISTS {table}"));
    sql(&format!("CREATE TABLE {table} AS {query}"));
}

/// Each column is a name and an expression in which `?` stands for its text.
pub fn load(table: &str, columns: &[(String, String)], rows: &[Vec<Option<String>>]) {
    let select = |(place, (name, expression)): (usize, &(String, String))| {
        format!("{} AS \"{}\"", expression.replace('?', &format!("r[{}]", place + 1)), name.replace('"', "\"\""))
    };
    let columns: Vec<String> = columns.iter().enumerate().map(select).collect();
    let rows = serde_json::to_string(rows).unwrap().replace('\'', "''");
    create(
        table,
        &format!("SELECT {} FROM UNNEST(CAST(JSON '{rows}' AS array(array(varchar)))) AS t (r)", columns.join(", ")),
    );
}

/// With the types that its values plainly have.
pub fn load_csv(table: &str, text: &str) {
    let mut reader = csv_core::Reader::new();
    let (mut input, mut rows, mut row) = (text.as_bytes(), Vec::new(), Vec::new());
    loop {
        let mut cell = [0; 1024];
        let (result, read, written) = reader.read_field(input, &mut cell);
        input = &input[read..];
        let csv_core::ReadFieldResult::Field { record_end } = result else { break };
        row.push((written > 0).then(|| String::from_utf8_lossy(&cell[..written]).into_owned()));
        if record_end {
            rows.push(std::mem::take(&mut row));
        }
    }
    let mut columns = Vec::new();
    for (place, name) in rows.remove(0).into_iter().enumerate() {
        let all = |fits: fn(&str) -> bool| rows.iter().filter_map(|row| row[place].as_deref()).all(fits);
        let of_type = if all(|cell| cell.parse::<i64>().is_ok_and(|value| value.to_string() == cell)) {
            "bigint"
        } else if all(|cell| {
            cell.parse::<f64>().is_ok() && (!cell.starts_with('0') || cell.starts_with("0.") || cell == "0")
        }) {
            "double"
        } else if all(|cell| cell.len() == 10 && cell.parse::<jiff::civil::Date>().is_ok()) {
            "date"
        } else if all(|cell| cell.parse::<jiff::civil::DateTime>().is_ok() && cell.contains(' ')) {
            "timestamp(6)"
        } else {
            "varchar"
        };
        columns.push((name.unwrap_or_default(), format!("CAST(? AS {of_type})")));
    }
    load(table, &columns, &rows);
}

/// The state and the text of each statement that a run with `?application_name=NAME` has sent.
pub fn statements_of(application: &str) -> Vec<(String, String)> {
    let rows = sql(&format!(
        "SELECT state, query FROM system.runtime.queries WHERE source = '{application}' ORDER BY created"
    ));
    rows.into_iter().map(|row| serde_json::from_value(row).unwrap()).collect()
}
