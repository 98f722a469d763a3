use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use datasemver::{Options, Report, analyze};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(82), failure_persistence: None, ..Config::default() }
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

pub fn keyed(key: &[&str]) -> Options {
    let mut options = Options::default();
    options.rows.key = key.iter().map(ToString::to_string).collect();
    options
}

pub fn kinds(report: &Report) -> Vec<&'static str> {
    report.findings().iter().map(|finding| finding.change().kind().id()).collect()
}

#[track_caller]
pub fn assert_same(report: &Report) {
    assert!(report.bump().is_none() && kinds(report).iter().all(|kind| *kind == "layout_changed"), "{report}");
    // The rows are the same, though the lines around them may not be.
    let has_unlike_asides =
        report.identical().is_none() && report.to_string().lines().nth(1).is_some_and(|line| line.starts_with("The "));
    assert!(report.identical() == Some(true) || has_unlike_asides, "{report}");
}

/// Keeps the machine's settings, proxies and date out of a run.
pub fn isolate(command: &mut Command) -> &mut Command {
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        let is_of_a_database = upper.starts_with("PG") || upper.starts_with("TRINO_") || upper == "MYSQL_PWD";
        let is_of_a_cloud = ["AWS_", "AZURE_", "GOOGLE_"].iter().any(|prefix| upper.starts_with(prefix));
        if is_of_a_database
            || is_of_a_cloud
            || upper.starts_with("DATASEMVER_")
            || upper.ends_with("_PROXY")
            || upper.contains("COLOR")
        {
            command.env_remove(name);
        }
    }
    command.envs(["HOME", "APPDATA", "USERPROFILE"].map(|name| (name, env!("CARGO_TARGET_TMPDIR"))));
    command.stdin(Stdio::null()).env("SOURCE_DATE_EPOCH", "1767225600").env("COLUMNS", "80")
}

/// A temporary folder to run the executable in.
pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds the README's pair as `v1.csv` and `v2.csv`.
    pub fn with_orders() -> Self {
        let folder = Self::new();
        for name in ["v1.csv", "v2.csv"] {
            fs::copy(fixture("orders").join(name), folder.path(name)).unwrap();
        }
        folder
    }

    pub fn copy_of(fixtures: &str) -> Self {
        let (folder, root) = (Self::new(), fixture(fixtures));
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            match path.read_dir() {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => {
                    drop(folder.write(path.strip_prefix(&root).unwrap().to_str().unwrap(), fs::read(&path).unwrap()))
                }
            }
        }
        folder
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "no {old:?} in {name}");
        self.write(name, self.read(name).replace(old, new));
    }

    /// With `datasemver` on the path, and a git and a DVC that know nothing of this machine's settings.
    #[cfg(unix)]
    pub fn bash(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        let programs = Path::new(env!("CARGO_BIN_EXE_datasemver")).parent().unwrap().display();
        isolate(&mut command)
            .args(["-ec", script])
            .current_dir(&self.0)
            .env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
        command.envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"].map(|name| (name, "test")));
        command
            .envs(["DVC_NO_ANALYTICS", "CI", "GIT_CONFIG_NOSYSTEM"].map(|name| (name, "1")))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    #[cfg(unix)]
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        Run::of(&mut self.bash(script)).ok()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn compare(&self, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>, options: &Options) -> Report {
        analyze(self.write("old.csv", old), self.write("new.csv", new), options).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_datasemver"));
        isolate(&mut command).args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.err);
        self.out
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn refused(self, saying: &str) -> String {
        assert!(self.code == 2 && self.out.is_empty() && self.err.contains(saying), "expected {saying:?} in {self:?}");
        self.err
    }
}
