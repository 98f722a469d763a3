//! Trino's protocol, against a stand-in that does what a real cluster does only now and then.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Folder, Run};
use crate::web::{answer, stand_in};

fn page(state: &str, next: Option<&str>, more: Value) -> Vec<u8> {
    let mut page = json!({"stats": {"state": state}, "nextUri": next});
    page.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    answer(200, page.to_string())
}

/// Answers the lookups of a table with one column, and gives `answers` in turn to all else. Returns the run, and the
/// heads of those other requests.
fn download(login: &str, settings: &str, answers: Vec<Vec<u8>>) -> (Run, Vec<String>) {
    let heads = Arc::new(Mutex::new(Vec::new()));
    let (seen, mut answers) = (heads.clone(), answers.into_iter());
    let server = stand_in(move |request| {
        let statement = String::from_utf8_lossy(&request.body);
        if statement.ends_with("LIMIT 0") || statement.contains("information_schema") {
            return page(
                "FINISHED",
                None,
                json!({"columns": [{"name": "x", "typeSignature": {"rawType": "varchar"}}]}),
            );
        }
        seen.lock().unwrap().push(request.head.to_lowercase());
        answers.next().unwrap_or_else(|| answer(503, ""))
    });
    let address = format!("{}/c/s?{settings}#t", server.replace("http://", &format!("trino://{login}@")));
    let mut command = Folder::new().command("profile --download -o -");
    command
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .env("DATASEMVER_NETWORK_TIMEOUT", "2")
        .env("DATASEMVER_DB_PASSWORD", "");
    let run = Run::of(command.arg(address));
    let heads = heads.lock().unwrap().clone();
    (run, heads)
}

#[test]
fn pages_are_followed_to_the_last_through_busy_replies() {
    let busy_for_a_second =
        b"HTTP/1.1 429 X\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".to_vec();
    let (run, heads) = download(
        "me",
        "",
        vec![
            answer(503, ""),
            // A server behind a proxy names itself by an address that the client is not to use.
            page("QUEUED", Some("http://127.0.0.1:1/v1/statement/1?slug=a"), Value::Null),
            busy_for_a_second,
            page("FINISHED", Some("/v1/statement/2"), json!({"data": [[["3a"]], [["0"]]]})),
            answer(502, ""),
            page("FINISHED", Some("/v1/statement/3"), json!({"data": []})),
            page("FINISHED", None, json!({"data": [[["3b"]]]})),
        ],
    );
    assert_eq!(run.json()["dataset"]["row_count"], 3);
    assert!(heads[3].starts_with("get /v1/statement/1?slug=a "), "{heads:?}");
    assert!(heads.iter().all(|head| head.contains("x-trino-user: me") && head.contains("parametric_datetime")));
}

#[test]
fn a_failure_that_comes_with_the_status_200_is_an_error() {
    let failure = json!({"error": {
        "message": "Query exceeded per-node memory limit of 1GB",
        "errorName": "EXCEEDED_LOCAL_MEMORY_LIMIT",
        "errorType": "INSUFFICIENT_RESOURCES",
    }});
    let some_rows = || page("RUNNING", Some("/v1/statement/1"), json!({"data": [[["3a"]]]}));
    let message =
        download("me", "", vec![some_rows(), page("FAILED", None, failure)]).0.refused("per-node memory limit of 1GB");
    assert!(message.contains("--approximate"), "{message}");
    download("me", "", vec![some_rows(), page("RUNNING", None, Value::Null)])
        .0
        .refused("before the statement was finished");
    download("me", "", vec![answer(200, "<html>")]).0.refused("not one of Trino's");
}

#[test]
fn a_statement_is_cancelled_when_the_cluster_stays_busy() {
    let (run, heads) = download("me", "", vec![page("RUNNING", Some("/v1/statement/1"), Value::Null)]);
    run.refused("stayed busy");
    assert!(heads.last().unwrap().starts_with("delete /v1/statement/1 "), "{heads:?}");
}

#[test]
fn a_secret_is_never_sent_over_plain_http() {
    for (login, settings) in [("me:s3cr3t", "sslmode=disable"), ("me", "sslmode=disable&access_token=s3cr3t")] {
        let (run, heads) = download(login, settings, Vec::new());
        assert!(!run.refused("never sent over plain HTTP").contains("s3cr3t") && heads.is_empty());
    }
}
