//! The dashboard in Chromium, through WebDriver. `DATASEMVER_SCREENSHOTS` names a folder for pictures.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::dashboard::{Dashboard, SCRIPT_TAG};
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
    while !holds() && started.elapsed() < Duration::from_secs(60) {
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
    browser.act("#key", "value", "order_id\n");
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
