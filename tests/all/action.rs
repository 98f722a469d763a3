//! The steps of `action.yml`, run as a runner would, against a stand-in for GitHub's comment API.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::projects::repository;
use crate::support::{Folder, Run};
use crate::update::{archive, keys, mirror, sign};
use crate::web::{answer, stand_in};

const MARKER: &str = "<!-- datasemver-report -->";
type Comments = Arc<Mutex<Vec<Value>>>;

/// The token `write` is an app's that may comment, and `read` a fork's.
fn github(comments: &Comments) -> String {
    let comments = Arc::clone(comments);
    stand_in(move |request| {
        let mut comments = comments.lock().unwrap();
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let number = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.parse::<usize>().ok());
        let body = serde_json::from_slice::<Value>(&request.body).unwrap_or_default()["body"].clone();
        match (request.method.as_str(), path.strip_prefix("/repos/team/shop/issues/")) {
            ("GET", Some("7/comments")) => {
                let size = number("per_page=").unwrap_or(30).min(100);
                answer(
                    200,
                    json!(comments.chunks(size).nth(number("page=").unwrap_or(1) - 1).unwrap_or_default()).to_string(),
                )
            }
            ("GET", _) => answer(403, "{}"),
            _ if !request.head.contains("Bearer write\r\n") => answer(403, "{}"),
            _ if body.as_str().is_none_or(|body| body.chars().count() > 65_536) => answer(422, "{}"),
            ("POST", Some("7/comments")) => {
                let comment = json!({"id": comments.len(), "body": body, "user": {"login": "github-actions[bot]", "type": "Bot"}});
                comments.push(comment);
                answer(201, "{}")
            }
            ("PATCH", Some(rest)) => {
                comments[rest["comments/".len()..].parse::<usize>().unwrap()]["body"] = body;
                answer(200, "{}")
            }
            _ => answer(404, "{}"),
        }
    })
}

struct Job {
    code: i32,
    log: String,
    summary: String,
    /// By expression, such as `steps.compare.outputs.bump`.
    values: HashMap<String, String>,
}

fn run(checkout: &Folder, event: &Value, comments: &Comments, inputs: &[(&str, &str)]) -> Job {
    let (inputs_part, steps) = include_str!("../../action.yml").split_once("  steps:\n").unwrap();
    let (temp, api, mut values, mut name) = (Folder::new(), github(comments), HashMap::new(), "");
    for line in inputs_part.lines() {
        match line.strip_prefix("    default: ") {
            Some(default) => drop(values.insert(format!("inputs.{name}"), default.trim_matches('"').to_owned())),
            None if !line.starts_with("    ") => name = line.trim().trim_end_matches(':'),
            None => {}
        }
    }
    for (name, value) in [("executable", env!("CARGO_BIN_EXE_datasemver")), ("token", "write")].iter().chain(inputs) {
        *values.get_mut(&format!("inputs.{name}")).unwrap() = (*value).into();
    }
    let (mut code, mut log) = (0, String::new());
    let summary = temp.write("summary", "");
    for step in steps.split("    - id: ").skip(1) {
        let (head, script) = step.split_once("      run: ").unwrap();
        assert!(!script.contains("${{"), "inputs reach the shell only through the environment");
        let mut command = checkout.bash(script.trim_start_matches('|'));
        for (name, expression) in head.lines().filter_map(|line| line.trim().strip_suffix(" }}")?.split_once(": ${{ "))
        {
            command.env(name, &values[expression]);
        }
        command.envs([
            ("GITHUB_API_URL", &*api),
            ("GITHUB_REPOSITORY", "team/shop"),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        command.env("GITHUB_BASE_REF", event["pull_request"]["base"]["ref"].as_str().unwrap_or_default());
        command
            .env("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"))
            .env("RUNNER_TEMP", temp.path(""))
            .env("GITHUB_STEP_SUMMARY", &summary);
        let done = Run::of(
            command
                .env("GITHUB_EVENT_PATH", temp.write("event", event.to_string()))
                .env("GITHUB_OUTPUT", temp.write("output", "")),
        );
        (code, log) = (done.code, log + &done.out + &done.err);
        let (id, output) = (head.lines().next().unwrap(), temp.read("output"));
        let mut lines = output.lines();
        while let Some((name, end)) = lines.next().and_then(|line| line.split_once("<<")) {
            values.insert(
                format!("steps.{id}.outputs.{name}"),
                lines.by_ref().take_while(|line| *line != end).collect::<Vec<_>>().join("\n"),
            );
        }
        if code != 0 {
            break;
        }
    }
    Job { code, log, summary: temp.read("summary"), values }
}

impl Job {
    fn output(&self, name: &str) -> &str {
        &self.values[&format!("steps.compare.outputs.{name}")]
    }
}

fn pull_request() -> (Folder, Value) {
    let checkout = repository();
    checkout.shell("git update-ref refs/remotes/origin/main main; git branch -qD main");
    (checkout, json!({"pull_request": {"number": 7, "base": {"ref": "main"}}}))
}

fn push(branch: &str, before: &str) -> Value {
    json!({"ref": format!("refs/heads/{branch}"), "before": before.trim(), "repository": {"default_branch": "main"}})
}

/// `main` has two commits, and the second adds a column. Gives a fresh clone made after `change`, as a
/// runner's is, and the commit that `main` was at before.
fn pushed(change: &str, clone_options: &str) -> (Folder, String) {
    let (origin, checkout) = (Folder::new(), Folder::new());
    let before = origin.shell(
        r"git init -q -b main; printf 'id\n1\n' >a.csv; git add -A; git commit -qm first
        printf 'id,n\n1,5\n' >a.csv; git commit -qam second; git rev-parse HEAD",
    );
    origin.shell(change);
    checkout.shell(&format!("git clone -q {clone_options} file://{} .", origin.path("").display()));
    // The origin has to outlive this function, for the action to fetch from.
    checkout.shell(&format!(
        "cp -R {} .git/origin; git remote set-url origin file://$PWD/.git/origin",
        origin.path(".git").display()
    ));
    (checkout, before)
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_push_to_the_default_branch_is_compared_with_what_was_there() {
    let ordinary = "git checkout -q HEAD^ a.csv; git commit -qm third";
    let rewound = "git reset -q --hard HEAD^";
    let amended = "git reset -q --hard HEAD^; git commit -q --allow-empty -m other";
    let unrelated = "git checkout -q --orphan other HEAD^; git commit -qm other; git branch -M main";
    for change in [ordinary, rewound, amended, unrelated] {
        for clone_options in ["", "--depth 1"] {
            let (checkout, before) = pushed(change, clone_options);
            let job = run(&checkout, &push("main", &before), &Comments::default(), &[("fail-on", "major")]);
            assert_eq!((job.code, job.output("bump")), (1, "major"), "{change} {clone_options}: {}", job.log);
        }
    }
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_forced_push_to_another_branch_answers_only_for_its_own_changes() {
    let (checkout, _) = pushed("git checkout -qb work; echo note >README; git add -A; git commit -qm rebased", "");
    let before = checkout.shell("git commit-tree -p HEAD~2 -m old HEAD~2^{tree}");
    let job = run(&checkout, &push("work", &before), &Comments::default(), &[]);
    assert_eq!((job.code, job.output("bump")), (0, "none"), "{}", job.log);

    let (checkout, before) = pushed("git checkout -qb release HEAD^", "");
    let job = run(&checkout, &push("release", &before), &Comments::default(), &[]);
    assert_eq!((job.code, job.output("bump")), (0, "major"), "{}", job.log);
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_first_push_adds_every_dataset() {
    for clone_options in ["", "--depth 1"] {
        let (checkout, _) = pushed("true", clone_options);
        let job = run(&checkout, &push("main", &"0".repeat(40)), &Comments::default(), &[("write-version", "true")]);
        assert_eq!((job.code, job.output("version-files")), (0, "a.csv.version"), "{}", job.log);
        assert!(job.summary.contains("added"), "{}", job.summary);
    }
}

#[test]
#[ignore = "needs git, curl and jq"]
fn an_earlier_commit_that_cannot_be_had_fails_the_job() {
    let (checkout, _) = pushed("true", "--depth 1");
    let job = run(&checkout, &push("main", &"1".repeat(40)), &Comments::default(), &[]);
    assert!(job.code == 2 && job.summary.contains("could not be fetched"), "{}", job.log);

    let scheduled = json!({"repository": {"default_branch": "main"}});
    let job = run(&checkout, &scheduled, &Comments::default(), &[]);
    assert!(job.code == 2 && job.summary.contains("shallow"), "{}", job.log);
}

const UNREADABLE: &str = "a,b\n1,\"open\n";

#[test]
#[ignore = "needs git, curl and jq"]
fn an_unreadable_file_is_a_warning_only_if_it_is_new_and_there_is_no_gate() {
    let (checkout, event) = pull_request();
    checkout.write("data/new.csv", UNREADABLE);
    for (gate, code) in [("", 0), ("none", 0), ("major", 2)] {
        let job = run(&checkout, &event, &Comments::default(), &[("fail-on", gate), ("paths", "data/new.csv")]);
        let is_warned = job.log.contains("::warning::datasemver could not read");
        assert_eq!((job.code, is_warned, job.output("has-report")), (code, code == 0, "true"), "{}", job.log);
    }
    checkout.write("data/same.csv", UNREADABLE);
    assert_eq!(run(&checkout, &event, &Comments::default(), &[]).code, 2);
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_contract_is_told_of_and_refuses_even_beside_a_warning() {
    let (checkout, comments) = (Folder::new(), Comments::default());
    let event = json!({"pull_request": {"number": 7, "base": {"ref": "main"}}});
    let gutted = "table: a\nversion: 1\ncolumns:\n  - {name: id, type: bigint, nullable: false}\n";
    checkout.write("a.yml", format!("{gutted}  - {{name: n, type: bigint, nullable: false}}\n"));
    checkout.write("a.csv", "id,n\n1,5\n");
    checkout.write("datasemver.toml", "[datasets.a]\npath = 'a.csv'\ncontract = 'a.yml'\n");
    checkout.shell("git init -q; git add -A; git commit -qm base; git update-ref refs/remotes/origin/main HEAD");

    checkout.write("a.yml", gutted);
    let job = run(&checkout, &event, &comments, &[]);
    let told = (job.output("bump"), job.output("dataset-count"), job.output("has-report"));
    assert_eq!((job.code, told), (1, ("major", "0", "true")), "{}", job.log);
    assert!(comments.lock().unwrap()[0]["body"].as_str().unwrap().contains("a.yml"));

    checkout.write("new.csv", UNREADABLE);
    assert_eq!(run(&checkout, &event, &comments, &[]).code, 1);
    checkout.shell("git checkout -q a.yml; echo 2, >>a.csv");
    assert_eq!(run(&checkout, &event, &comments, &[]).code, 1);
}

#[test]
#[ignore = "needs git, curl and jq"]
fn one_comment_is_kept_up_to_date_and_comes_before_the_refusal() {
    let (checkout, event) = pull_request();
    let chatter = (0..230)
        .map(|id| json!({"id": id, "body": format!("{MARKER} quoted"), "user": {"login": "reviewer", "type": "User"}}));
    let comments = Comments::new(Mutex::new(chatter.collect()));
    let own = || {
        comments.lock().unwrap()[230..]
            .iter()
            .map(|comment| comment["body"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };

    let job = run(&checkout, &event, &comments, &[("fail-on", "major"), ("python-version", "3.12")]);
    assert_eq!(
        (job.code, job.output("bump"), job.output("dataset-count"), job.output("has-report")),
        (1, "major", "6", "true"),
        "{}",
        job.log
    );
    assert_eq!(own(), [format!("{MARKER}\n{}", job.summary)]);
    assert_eq!(job.output("report"), job.summary.trim_end());

    let job = run(
        &checkout,
        &event,
        &comments,
        &[("paths", "events data/new.csv"), ("write-version", "true"), ("default-version", "1.0.0")],
    );
    assert_eq!(
        (job.code, job.output("bump"), job.output("version-files")),
        (0, "minor", "data/new.csv.version\nevents.version")
    );
    assert_eq!(own(), [format!("{MARKER}\n{}", job.summary)]);
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_fork_and_a_push_are_gated_without_a_comment() {
    let ((checkout, event), comments) = (pull_request(), Comments::default());
    let fork = run(&checkout, &event, &comments, &[("token", "read"), ("fail-on", "major")]);
    assert!(fork.code == 1 && fork.log.contains("::warning::") && fork.summary.contains("MAJOR"), "{}", fork.log);
    for before in [checkout.shell("git rev-parse HEAD^").trim(), &"0".repeat(40)] {
        let push = run(&checkout, &push("work", before), &comments, &[]);
        assert_eq!((push.code, push.output("dataset-count")), (0, "6"), "{}", push.log);
    }
    let quiet = run(&checkout, &event, &comments, &[("base-ref", "HEAD")]);
    assert_eq!(
        (quiet.output("bump"), quiet.output("has-report"), comments.lock().unwrap().len()),
        ("none", "false", 0)
    );
}

#[test]
#[ignore = "needs git, curl and jq"]
fn inputs_and_data_stay_text_and_a_long_report_fits() {
    let ((checkout, event), comments) = (pull_request(), Comments::default());
    let job = run(&checkout, &event, &comments, &[("base-ref", "$(touch ran)"), ("paths", "`touch ran`; touch ran")]);
    assert!(job.code == 2 && job.summary.contains("could not run") && !checkout.path("ran").exists(), "{}", job.log);

    let names: Vec<_> = (0..1500).map(|number| format!("\"@team é\n::error::<b>{number}\"")).collect();
    checkout.write("data/same.csv", format!("{}\n{}\n", names.join(","), vec!["1"; 1500].join(",")));
    let job = run(&checkout, &event, &comments, &[]);
    let body = comments.lock().unwrap()[0]["body"].as_str().unwrap().to_owned();
    assert!(body.contains("Cut short") && job.summary.len() > 100_000, "{}", job.log);
    assert!(
        !job.summary.contains("@team")
            && !job.summary.contains("<b>")
            && !(job.summary + &job.log).contains("\n::error::")
    );
}

#[test]
#[ignore = "needs git, curl, jq and Node.js"]
fn a_download_runs_only_if_it_is_signed_for_this_version_and_target() {
    let ((checkout, event), publisher, target) = (pull_request(), keys(), "x86_64-unknown-linux-gnu");
    let good = archive(target, &format!("#!/bin/sh\nexec '{}' \"$@\"\n", env!("CARGO_BIN_EXE_datasemver")));
    let claim = format!("datasemver {} {target}", env!("CARGO_PKG_VERSION"));
    for (content, signature, is_run) in [
        (&good, sign(&publisher, &good, &claim), true),
        (&good, sign(&publisher, &good, &claim).replace('\n', "\r\n"), true),
        (&good, String::new(), false),
        (&good, "<html>\nNot\nfound\n</html>".into(), false),
        (&archive(target, "altered"), sign(&publisher, &good, &claim), false),
        (&good, sign(&keys(), &good, &claim), false),
        (&good, sign(&publisher, &good, &format!("datasemver 0.0.1 {target}")), false),
    ] {
        let url = mirror(answer(200, content), answer(200, signature));
        let job = run(
            &checkout,
            &event,
            &Comments::default(),
            &[("executable", ""), ("mirror", &url), ("public-key", &publisher.pk.to_base64())],
        );
        assert_eq!(
            (job.code == 0, job.summary.contains("MAJOR"), job.log.contains("as its publisher signed")),
            (is_run, is_run, !is_run),
            "{}",
            job.log
        );
    }
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_refusal_is_marked_on_the_files_and_says_both_ways_out() {
    let ((checkout, event), comments) = (pull_request(), Comments::default());
    let job = run(&checkout, &event, &comments, &[("fail-on", "major")]);
    assert!(job.log.contains("\n::error file=data/"), "{}", job.log);
    let body = comments.lock().unwrap()[0]["body"].as_str().unwrap().to_owned();
    assert!(body.contains("\n    datasemver git --base origin/main"), "{body}");
    assert!(body.contains("\n    datasemver accept ") && !body.contains("annotations"), "{body}");

    let quiet = run(&checkout, &event, &comments, &[("fail-on", "major"), ("annotations", "false")]);
    assert!(!quiet.log.contains(" file=") && quiet.summary == job.summary, "{}", quiet.log);
}
