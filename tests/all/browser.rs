//! The dashboard in Chromium, through WebDriver. `DATASEMVER_SCREENSHOTS` names a folder for pictures.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::dashboard::{Dashboard, SCRIPT_TAG};
use crate::support::Folder;
use crate::web::client;

struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    fn open(dashboard: &Dashboard) -> Self {
        let mut driver =
            Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()))
            .unwrap();
        let mut browser = Self { driver, session: format!("http://127.0.0.1:{port}/session") };
        // Chromium has no sandbox for root, and must reach nothing but the dashboard.
        let arguments = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let options =
            json!({"args": arguments, "prefs": {"download.default_directory": dashboard.folder.path("saved")}});
        let created = browser.post("", &json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}}}));
        browser.session += &format!("/{}", created["sessionId"].as_str().unwrap());
        browser.post("/url", &json!({"url": dashboard.url}));
        browser.expect("footer", "datasemver");
        browser
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let mut response = client().post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let answer: Value = serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap();
        assert_eq!(response.status(), 200, "{path}: {answer}");
        answer["value"].clone()
    }

    fn script(&self, script: &str) -> Value {
        self.post("/execute/sync", &json!({"script": script, "args": []}))
    }

    fn act(&self, selector: &str, action: &str, text: &str) {
        let element = self.post("/element", &json!({"using": "css selector", "value": selector}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/{action}"), &json!({"text": text}));
    }

    fn choose(&self, side: &str, file: &Path) {
        self.act(&format!("#{side}-file"), "value", file.to_str().unwrap());
    }

    fn click(&self, selector: &str) {
        self.act(selector, "click", "");
    }

    /// Clicks the option that has this text.
    fn pick(&self, list: &str, text: &str) {
        let find = format!("return [...document.querySelector('{list}').options].findIndex(o => o.text === {text:?})");
        assert!(soon(|| self.script(&find) != -1), "no {text:?} in {list}");
        self.click(&format!("{list} option:nth-child({})", self.script(&find).as_u64().unwrap() + 1));
    }

    fn upload(&self, folder: &Folder, old: &str, new: &str) {
        self.choose("old", &folder.write("old.csv", old));
        self.choose("new", &folder.write("new.csv", new));
    }

    #[track_caller]
    fn holds(&self, condition: &str) {
        let script = format!("const $ = (selector) => document.querySelector(selector); return {condition}");
        assert!(
            soon(|| self.script(&script) == true),
            "not {condition} in {}",
            self.script("return document.body.innerText")
        );
    }

    #[track_caller]
    fn expect(&self, selector: &str, text: &str) {
        let read = || self.script(&format!("return document.querySelector('{selector}')?.innerText ?? ''"));
        assert!(
            soon(|| read().as_str().unwrap().contains(text)),
            "no {text:?} in {}",
            self.script("return document.body.innerText")
        );
    }

    fn look(&self, name: &str, width: u32, scheme: &str) {
        let devtools =
            |command: &str, params: Value| self.post("/goog/cdp/execute", &json!({"cmd": command, "params": params}));
        devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": 600, "deviceScaleFactor": 1, "mobile": false}),
        );
        devtools(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        assert_eq!(
            self.script("return document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{name} is too wide"
        );
        if let Some(folder) = std::env::var_os("DATASEMVER_SCREENSHOTS") {
            let picture = devtools("Page.captureScreenshot", json!({"captureBeyondViewport": true}));
            std::fs::write(Path::new(&folder).join(format!("{name}.png.base64")), picture["data"].as_str().unwrap())
                .unwrap();
        }
    }

    fn complaints(&self) -> Value {
        self.post("/se/log", &json!({"type": "browser"}))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        drop(client().delete(&self.session).call());
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}

fn soon(holds: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    while !holds() && started.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_millis(50));
    }
    holds()
}

#[test]
#[ignore = "needs Chromium"]
fn files_are_compared_with_a_key_and_the_result_is_saved() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    browser.choose("old", &folder.path("v1.csv"));
    browser.choose("new", &folder.path("v2.csv"));
    browser.expect("h1", "MAJOR 0.0.0 → 1.0.0");
    browser.pick("#key", "order_id");
    browser.expect("#report", "Rows, matched on 'order_id'");
    browser.act("a[download='v2.profile.json']", "click", "");
    assert!(soon(|| folder.path("saved/v2.profile.json").metadata().is_ok_and(|file| file.len() > 0)));
    assert_eq!(folder.run("diff saved/v2.profile.json v2.csv --json").json()["identical"], true);
    browser.look("upload", 1100, "light");
    browser.look("narrow", 360, "dark");
    assert_eq!(browser.complaints(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_timeline_shows_each_bump_and_leads_to_its_report() {
    let dashboard = Dashboard::start();
    let browser = Browser::open(&dashboard);
    browser.act("#mode-folder", "click", "");
    browser.expect("#timeline", "v1.2\nno bump\nv1.10\nmajor\nv2");
    browser.act("#timeline .major", "click", "");
    browser.expect("h1", "1.10.0 → 2.0.0");
    browser.look("history", 1100, "dark");
    dashboard.folder.write("datasets/sales_v3.csv", "a,b\n\"1\n");
    browser.expect("#timeline", "v2\nerror\nv3");
}

#[test]
#[ignore = "needs Chromium"]
fn an_error_is_shown_plainly_and_a_script_tag_is_only_a_name() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    browser.choose("old", &folder.write("old.csv", format!("id,{SCRIPT_TAG}\n1,a\n")));
    browser.choose("new", &folder.write("broken.csv", "id,b\n1,\"a\n"));
    browser.expect("#error", "broken.csv, line 2");
    browser.look("error", 1100, "light");
    browser.complaints();
    browser.script(
        "const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File(['id\\n1\\n'], 'dropped.csv'));
        document.querySelector('#new-file').parentElement.dispatchEvent(new DragEvent('drop', {dataTransfer}))",
    );
    browser.expect(".cards h3", SCRIPT_TAG);
    assert_eq!(
        browser.script("return [document.title, document.querySelector('#report img, #report script')]"),
        json!(["datasemver", null])
    );
    assert_eq!(browser.complaints(), json!([]));
}

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, id| format!("{text}{}\n", row(id)))
}

#[test]
#[ignore = "needs Chromium"]
fn every_sheet_or_member_is_compared_until_one_is_chosen() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    for (side, column) in [("old", "cost"), ("new", "remark")] {
        let mut book = rust_xlsxwriter::Workbook::new();
        book.add_worksheet().set_name("Cover").unwrap().write_column(0, 0, ["title", "Costs", "May"]).unwrap();
        let sheet = book.add_worksheet().set_name("2024").unwrap();
        sheet.write_row(0, 0, ["id", column]).unwrap().write_column(1, 0, [1, 2]).unwrap();
        if side == "old" {
            sheet.write_column(1, 1, [5, 6]).unwrap();
        }
        book.save(folder.path(&format!("{side}.xlsx"))).unwrap();
        browser.choose(side, &folder.path(&format!("{side}.xlsx")));
    }
    browser.expect("h1", "MAJOR old.xlsx → new.xlsx: 1 of 2 datasets changed");
    browser.look("sheets", 320, "light");
    browser.click("#report td .link");
    browser.expect("#report", "old.xlsx#2024 → new.xlsx#2024");
    browser.expect("h1", "MAJOR 0.0.0 → 1.0.0");
    browser.click("#more summary");
    browser.act("#range", "value", "A1:B9\t");
    browser.expect("#report", "old.xlsx#2024!A1:B9 → new.xlsx#2024!A1:B9");
    browser.script("const range = document.querySelector('#range'); range.value = ''; range.dispatchEvent(new Event('change', {bubbles: true}))");
    browser.expect("#report", "old.xlsx#2024 → new.xlsx#2024");
    browser.pick("#part", "the first of each");
    browser.expect("#report", "the list above has the others");
    browser.pick("#part", "Cover");
    browser.expect("#report", "old.xlsx#Cover → new.xlsx#Cover");

    for (side, costs) in [("old", "id,cost\n1,5\n2,6\n"), ("new", "id\n1\n2\n")] {
        let path = folder.path(&format!("{side}.zip"));
        let mut archive = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
        for (name, content) in [("same.csv", "a\n1\n"), ("costs.csv", costs)] {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(content.as_bytes()).unwrap();
        }
        archive.finish().unwrap();
        browser.choose(side, &path);
    }
    browser.expect("h1", "MAJOR old.zip → new.zip: 1 of 2 datasets changed");
    browser.pick("#part", "same.csv");
    browser.expect("h1", "the data is identical");
}

#[test]
#[ignore = "needs Chromium"]
fn a_message_leads_to_the_reading_option_that_it_names() {
    let dashboard = Dashboard::start();
    let browser = Browser::open(&dashboard);
    browser.upload(&dashboard.folder, "id,--encoding\n1,01/02/2025\n", "id,--encoding\n1,01/02/2025\n2,03/04/2025\n");
    browser.expect("#report", "the dates in '--encoding' were assumed");
    browser.expect("#report", "Date order says otherwise");
    browser.script("[...document.querySelectorAll('.link')].find(link => link.innerText === 'Date order').click()");
    browser.holds("document.activeElement.id === 'date_order'");
    browser.pick("#date_order", "day first");
    browser.holds("$('#report h1') !== null && !$('#report').innerText.includes('were assumed')");
    browser.expect("#more summary", "(1 set)");
    browser.act("#header_row", "value", "9\n");
    browser.expect("#error", "Header row counts from 1");
}

#[test]
#[ignore = "needs Chromium"]
fn every_differing_row_can_be_reached_and_saved() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    let amount = |id: usize, raise: usize| format!("{id},{}", id % 7 + if id < 120 { raise } else { 0 });
    browser.upload(folder, &table("id,amount", 400, |id| amount(id, 0)), &table("id,amount", 403, |id| amount(id, 1)));
    browser.expect(".figures", "Of them revised\n120");
    browser.expect("#show-rows", "matched on id");
    browser.click("#show-rows");
    browser.expect("#rows-status", "1–50 of 123");
    browser.expect("#report", "and 117 more");
    browser.click("#rows-next");
    browser.expect("#rows-table tbody th", "50");
    browser.click("#rows-next");
    browser.expect("#rows-table tbody tr:last-child", "402");
    browser.holds("$('#rows-next').disabled");
    browser.look("rows", 1100, "light");
    browser.pick("#rows-filter", "changed rows (120)");
    browser.expect("#rows-status", "1–50 of 120");
    browser.click("a[download='new.rows.csv']");
    assert!(soon(|| folder.path("saved/new.rows.csv").metadata().is_ok_and(|file| file.len() > 0)));
    assert_eq!(folder.read("saved/new.rows.csv").lines().count(), 121);
    assert_eq!(browser.complaints(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn values_keep_their_order_and_their_spaces_and_fifty_columns_fit_a_phone() {
    let dashboard = Dashboard::start();
    let browser = Browser::open(&dashboard);
    let header = (0..50).fold(String::from("\"id, local\",city,name"), |text, place| format!("{text},measure_{place}"));
    let version = |city: &str, name: &str, shift: usize| {
        table(&header, 9, |id| {
            (0..50).fold(format!("{id},{city},{name}"), |text, n| format!("{text},{}", id * n + shift))
        })
    };
    browser.upload(&dashboard.folder, &version("القاهرة", "a b", 0), &version("دبي", "a  b", 1));
    browser.pick("#key", "id, local");
    browser.expect("#report", "Rows, matched on 'id, local'");
    browser.expect("#report", "'a b' → 'a  b'");
    browser.holds("document.querySelectorAll('#rows-table tbody tr:first-child .space').length === 2");
    browser.holds(
        "[...document.querySelectorAll('.cards li:has(bdi)')].map(item => item.children)
            .map(([old, fresh]) => old.getBoundingClientRect().right < fresh.getBoundingClientRect().left)[0]",
    );
    browser.look("fifty", 320, "light");
    browser.holds("$('#rows-table ins').offsetHeight < 30 && $('#rows-table .rows').scrollWidth > 320");
    browser.click("#picked-key button");
    browser.expect("#show-rows", "Show the rows");
}

#[test]
#[ignore = "needs Chromium"]
fn two_dropped_files_are_put_in_order_and_can_be_swapped() {
    let dashboard = Dashboard::start();
    let browser = Browser::open(&dashboard);
    for [old, new] in [
        ["old", "new"],
        ["v1.9", "v1.10"],
        ["sales", "sales_latest"],
        ["s_31-12-2025", "s_01-01-2026"],
        ["s_28-01-2026", "s_03-02-2026"],
        ["q4_2025", "q1_2026"],
        ["s.v1", "s.v2"],
        ["s_v1_final", "s_v2_draft"],
        ["before", "after"],
    ] {
        browser.script(&format!(
            "const dataTransfer = new DataTransfer();
            for (const name of ['{new}', '{old}']) dataTransfer.items.add(new File(['id\\n1\\n'], name + '.csv'));
            document.querySelector('#new-file').parentElement.dispatchEvent(new DragEvent('drop', {{dataTransfer}}))"
        ));
        browser.expect(".facts", &format!("{old}.csv → {new}.csv"));
    }
    browser.click("#swap");
    browser.expect(".facts", "after.csv → before.csv");
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_in_the_folder_belongs_to_its_choices_or_says_that_it_is_stale() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    browser.act("#version", "value", "7.7.7\t");
    browser.click("#mode-folder");
    browser.expect("h1", "1.10.0 → 2.0.0");
    browser.pick("#rules", "lenient");
    browser.expect(".facts", "Rules: lenient");

    folder.run("profile v2.csv -o datasets/sales_v3.profile.json").ok();
    folder.write("datasets/sales_v3.tsv", "a\tb\n1\t2\n");
    folder.write("datasets/sales-v2.csv", folder.read("v1.csv"));
    browser.expect("#stale", "out of date");
    browser.holds("$('#old-version').value === '1.10' && $('#new-version').value === '2'");
    browser.look("stale", 1100, "light");
    browser.click("#again");
    browser.expect("h1", "the data is identical");
    browser.holds("$('#stale').hidden");
    browser.pick("#new-version", "3");
    browser.expect(".facts", "sales_v3.tsv");
    browser.act("#version", "value", "4");
    browser.expect("#stale", "a choice has changed");
}

#[test]
#[ignore = "needs Chromium"]
fn a_double_click_does_not_cancel() {
    let dashboard = Dashboard::start();
    let browser = Browser::open(&dashboard);
    browser.upload(&dashboard.folder, "a\n1\n", "a\n1\n");
    browser.expect("h1", "NO BUMP");
    // The answer is held back, so that both clicks come while it is awaited.
    browser.script(
        "const send = fetch; const held = new Promise(resolve => window.release = resolve); window.sent = 0;
        window.fetch = (...request) => (window.sent++, held.then(() => send(...request)))",
    );
    let compare = browser.post("/element", &json!({"using": "css selector", "value": "#compare"}));
    let click = [json!({"type": "pointerDown", "button": 0}), json!({"type": "pointerUp", "button": 0})];
    browser.script("document.querySelector('#compare').scrollIntoView()");
    let moves = [&[json!({"type": "pointerMove", "origin": compare, "x": 0, "y": 0})][..], &click, &click].concat();
    browser.post("/actions", &json!({"actions": [{"type": "pointer", "id": "mouse", "actions": moves}]}));
    browser.expect("#status", "Comparing");
    assert_eq!(browser.script("release(); return sent"), 1);
    browser.expect("h1", "NO BUMP");
}

#[test]
#[ignore = "needs Chromium"]
fn a_rules_file_is_read_as_on_the_command_line_and_an_error_comes_into_view() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    browser.click("#mode-folder");
    browser.pick("#rules", "from a file…");
    let large = format!("{}minor: [column_removed]\n", "# a long comment on these rules\n".repeat(50_000));
    for (name, rules) in [("empty.yaml", ""), ("large.yaml", &large)] {
        browser.choose("rules", &folder.write(name, rules));
        let expected = folder.run(&format!("diff v1.csv v2.csv -c 1.10.0 -r {name}")).ok();
        browser.expect(".facts", &format!("Rules: {name}"));
        let verdict = browser.script("return document.querySelector('h1 .badge').innerText");
        assert!(expected.trim_start().starts_with(verdict.as_str().unwrap()), "{verdict} {expected}");
    }
    browser.look("rules", 320, "light");
    browser.script("scrollTo(0, 0)");
    browser.choose("rules", &folder.write("wrong.yaml", "major: [colum_removed]\n"));
    browser.expect("#error", "wrong.yaml, line 1");
    browser.holds("scrollY > 0 && $('#error').getBoundingClientRect().bottom <= innerHeight");
}

#[test]
#[ignore = "needs Chromium"]
fn acceptances_are_uploaded_or_found_in_the_folder() {
    let dashboard = Dashboard::start();
    let (browser, folder) = (Browser::open(&dashboard), &dashboard.folder);
    let version = |shift: usize| table("amount", 400, |id| (id % 50 + shift).to_string());
    browser.upload(folder, &version(0), &version(40));
    let report = folder.run("diff old.csv new.csv --json").json();
    let id = report["classified"][0]["id"].as_str().unwrap();
    folder.run(&format!("accept old.csv new.csv {id} --reason heatwave")).ok();
    browser.click("#more summary");
    browser.choose("accepted", &folder.path("new.csv.accepted.toml"));
    browser.expect(".findings.accepted", "Reason: heatwave");

    for (name, source) in
        [("v1.csv", "old.csv"), ("v2.csv", "new.csv"), ("v2.csv.accepted.toml", "new.csv.accepted.toml")]
    {
        folder.write(&format!("datasets/heat_{name}"), folder.read(source));
    }
    browser.click("#mode-folder");
    browser.pick("#dataset", "heat");
    browser.expect(".facts", "heat_v2.csv");
    browser.expect(".findings.accepted", "Reason: heatwave");
}
