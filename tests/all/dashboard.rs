//! The routes of `datasemver serve`, and the HTML report.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, fixture};
use crate::web::client;

pub const SCRIPT_TAG: &str = "<script>document.title='ran'</script><img src=x onerror=alert(1)>";

pub struct Dashboard {
    pub url: String,
    pub folder: Folder,
    server: Child,
}

impl Dashboard {
    /// It watches three versions of `sales`, and takes uploads of 1 MB.
    pub fn start() -> Self {
        let folder = Folder::with_orders();
        for (name, source) in [
            ("sales_v1.2.csv", "v1.csv"),
            ("sales_v1.10.csv", "v1.csv"),
            ("sales-v2.csv", "v2.csv"),
            ("notes.csv", "v1.csv"),
        ] {
            folder.write(&format!("datasets/{name}"), folder.read(source));
        }
        std::fs::create_dir(folder.path("tmp")).unwrap();
        let mut command = folder.command("serve --port 0");
        command.env("DATASEMVER_MAX_UPLOAD_MB", "1").envs(["TMPDIR", "TMP"].map(|name| (name, folder.path("tmp"))));
        let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
        let greeting = BufReader::new(server.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self {
            url: greeting.split(' ').find(|word| word.starts_with("http://127.0.0.1:")).unwrap().into(),
            folder,
            server,
        }
    }

    fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, Value) {
        let request = client().get(format!("{}{path}", self.url));
        parsed(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).call().unwrap())
    }

    /// Each part is a field, the name of its file if it is one, and its content.
    fn post(&self, path: &str, parts: &[(&str, &str, &[u8])]) -> (u16, Value) {
        let mut body = Vec::new();
        for (field, file, content) in parts {
            let file = if file.is_empty() { String::new() } else { format!("; filename=\"{file}\"") };
            write!(body, "--cut\r\nContent-Disposition: form-data; name=\"{field}\"{file}\r\n\r\n").unwrap();
            body.extend(content.iter().chain(b"\r\n"));
        }
        body.extend(b"--cut--\r\n");
        parsed(
            client()
                .post(format!("{}{path}", self.url))
                .content_type("multipart/form-data; boundary=cut")
                .send(body)
                .unwrap(),
        )
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

fn parsed(mut response: ureq::http::Response<ureq::Body>) -> (u16, Value) {
    assert!(response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    (response.status().as_u16(), serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap())
}

#[test]
fn an_upload_gives_what_the_command_line_gives() {
    let dashboard = Dashboard::start();
    let [old, new] = ["v1.csv", "v2.csv"].map(|name| dashboard.folder.read(name));
    let rules = b"extends: strict\nignore: [column_added]";
    dashboard.folder.write("rules.yml", rules);
    let form = [
        ("old", "v1.csv", old.as_bytes()),
        ("new", "../../v2.csv", new.as_bytes()),
        ("key", "", b"order_id, placed_on"),
        ("update", "", b"revision"),
        ("rules", "r.yml", rules),
        ("current_version", "", b"1.4.2"),
    ];
    assert_eq!(
        dashboard.post("api/diff", &form),
        (
            200,
            dashboard
                .folder
                .run("diff v1.csv v2.csv -k order_id -k placed_on --update revision -r rules.yml -c 1.4.2 --json")
                .json()
        )
    );
    let (_, profile) = dashboard.post("api/profile", &[("dataset", "v1.csv", old.as_bytes())]);
    assert_eq!(profile, dashboard.folder.run("profile v1.csv -o -").json());
    let (_, report) = dashboard.post(
        "api/diff",
        &[("old", "v1.profile.json", profile.to_string().as_bytes()), ("new", "v1.csv", old.as_bytes())],
    );
    assert_eq!(report["identical"], true);
}

#[test]
fn bad_requests_are_told_why_and_leave_nothing_behind() {
    let dashboard = Dashboard::start();
    let (good, large) = (("old", "a.csv", &b"a\n1\n"[..]), "a\n".repeat(600_000));
    let packed = zstd::encode_all(large.as_bytes(), 1).unwrap();
    let (second, rules) = (("new", "b.csv", good.2), fixture("formats/rules-1/rules.yaml").display().to_string());
    for (parts, status, saying) in [
        (vec![good], 422, "'new' is missing"),
        (vec![good, ("new", "b.exe", b"")], 400, "no extension of a dataset"),
        (vec![good, ("new", "", b"postgresql://localhost/db#t")], 400, "no extension of a dataset"),
        (vec![good, ("new", "b.parquet", b"PAR1 and no more")], 400, "b.parquet"),
        (vec![good, ("new", "b.csv", large.as_bytes())], 413, "limit of 1 MB"),
        (vec![good, ("new", "b.csv.zst", &packed)], 413, "unpacks to"),
        (vec![good, second, ("update", "", b"apend")], 400, "'append'"),
        (vec![good, second, ("key", "", b"z")], 400, "'z'"),
        (vec![good, second, ("rules", "", rules.as_bytes())], 400, "rules"),
        (vec![good, second, ("rules", "", format!("extends: '{rules}'").as_bytes())], 400, "rules"),
    ] {
        let (found, answer) = dashboard.post("api/diff", &parts);
        let detail = answer["detail"].as_str().unwrap();
        assert!(found == status && detail.contains(saying) && !detail.contains("datasemver-"), "{found} {answer}");
    }
    assert_eq!(dashboard.post("api/diff", &[good, second]).0, 200);
    assert_eq!(dashboard.folder.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn history_is_in_numeric_order_and_stays_inside_its_folder() {
    let dashboard = Dashboard::start();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../v1.csv", dashboard.folder.path("datasets/sales_v3.csv")).unwrap();
    let (_, history) = dashboard.get("api/history", &[]);
    let versions: Vec<_> =
        history["datasets"][0]["versions"].as_array().unwrap().iter().map(|version| &version["version"]).collect();
    assert_eq!((json!(versions), &history["ignored"][0]), (json!(["1.2", "1.10", "2"]), &json!("notes.csv")));
    assert_eq!(dashboard.get("api/history/sales/diff?old=1.2&new=2", &[]).1["next_version"], "2.0.0");
    let statuses = [
        "sales/diff?old=2&new=3",
        "..%2Fv1.csv/diff?old=1&new=1",
        "sales/diff?old=2&new=../v1.csv",
        "sales/diff?old=2",
    ];
    assert_eq!(statuses.map(|path| dashboard.get(&format!("api/history/{path}"), &[]).0), [404, 404, 404, 422]);
}

#[test]
fn other_sites_are_refused() {
    let dashboard = Dashboard::start();
    let headers = [
        ("Host", "localhost:1"),
        ("Origin", dashboard.url.trim_end_matches('/')),
        ("Host", "localhost.example"),
        ("Origin", "http://localhost:1"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "cross-site"),
    ];
    assert_eq!(headers.map(|header| dashboard.get("api/meta", &[header]).0), [200, 200, 403, 403, 403, 403]);
}

#[test]
fn the_html_report_is_one_file_in_which_data_stays_text() {
    let folder = Folder::new();
    let rows = |labels: &[&str]| {
        (0..80).fold(format!("id,{SCRIPT_TAG}\n"), |text, id| format!("{text}{id},{}\n", labels[id % 2]))
    };
    folder.write("old.csv", rows(&[SCRIPT_TAG, "a"]));
    folder.write("new.csv", rows(&["b", SCRIPT_TAG]));
    let page = folder.run("diff old.csv new.csv -k id --format html").ok();
    assert!(
        page.matches("&lt;script&gt;").count() >= 4 && page.contains("Changelog entry") && page.contains("<svg"),
        "{page}"
    );
    assert!(
        ["<script", "<img", "<link", "href=", "url(", "@import", " style="]
            .iter()
            .all(|outside| !page.contains(outside))
    );
}

#[test]
fn the_html_report_holds_a_stated_number_of_rows_and_names_its_rules() {
    let folder = Folder::new();
    let rows = |count, note: &str| (0..count).fold("id,note\n".to_owned(), |text, id| format!("{text}{id},{note}\n"));
    let preamble = "word ".repeat(100);
    folder.write("old.csv", rows(130, &format!("{preamble}left end")));
    folder.write("new.csv", rows(132, &format!("{preamble}down end")));
    folder.write("ours.yaml", "extends: strict");
    let page = folder.run("diff old.csv new.csv -k id -r ours.yaml --format html").ok();
    for part in [
        "The first 100 of 130 changed rows",
        "<h3>2 added rows</h3>",
        "Rules: ours.yaml, extending strict",
        "<mark>down</mark> end",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert_eq!(page.matches(r#"<tr class="changed">"#).count(), 100);
}

#[test]
fn rows_are_kept_for_the_latest_comparisons_and_bad_choices_are_told_why() {
    let dashboard = Dashboard::start();
    let compare = |choices: &str| dashboard.get(&format!("api/history/sales/diff?old=1.2&new=2&{choices}"), &[]);
    let keep = || compare("key=order_id&format=page").1["rows"]["id"].as_str().unwrap().to_owned();
    let id = keep();
    let rows = |rest: &str| dashboard.get(&format!("api/rows/{id}{rest}"), &[]);
    assert!(rows("").1["count"].as_u64().unwrap() > 0);
    assert_eq!(rows(&format!("?skip={}", u64::MAX)).1["count"], 0);
    let mistakes = ["?filter=999", "?filter=most", "?skip=-1", "/download?format=../x"];
    assert_eq!(mistakes.map(|rest| rows(rest).0), [422; 4]);
    let mistakes = ["keys=id", "header_row=x", "date_order=ymd", "delimiter=ab", "part=/../../v1.csv"];
    assert_eq!(mistakes.map(|choice| compare(choice).0), [422, 422, 422, 400, 400]);
    for _ in 0..8 {
        assert_ne!(keep(), id);
    }
    assert_eq!(rows("").0, 404);
}
