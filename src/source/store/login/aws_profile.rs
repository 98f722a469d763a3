//! A profile of the AWS command line, from its files `config` and `credentials`.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use configparser::ini::Ini;
use serde::Deserialize;

use super::variables::Variables;
use crate::error::{Error, ErrorKind, Result};
use crate::text::quoted;

/// These need a login that only the AWS command line can carry out.
const UNSUPPORTED: [&str; 3] = ["sso_session", "sso_start_url", "role_arn"];

pub(super) struct Profile {
    name: String,
    settings: HashMap<String, Option<String>>,
}

/// As a `credential_process` prints them.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Keys {
    pub access_key_id: String,
    pub secret_access_key: String,
    pub session_token: Option<String>,
}

impl Profile {
    /// That of `AWS_PROFILE`, which must exist, or else the default one, which need not.
    pub fn load(variables: &Variables) -> Result<Self> {
        let name = variables.get("AWS_PROFILE").unwrap_or("default");
        let in_config = if name == "default" { name.to_owned() } else { format!("profile {name}") };
        let mut profile = Self { name: name.into(), settings: HashMap::new() };
        let mut is_found = name == "default";
        for (variable, file, section) in
            [("AWS_CONFIG_FILE", "config", in_config.as_str()), ("AWS_SHARED_CREDENTIALS_FILE", "credentials", name)]
        {
            let usual = || Some(variables.home()?.join(".aws").join(file));
            let Some(path) = variables.get(variable).map(PathBuf::from).or_else(usual) else { continue };
            if !path.exists() {
                continue;
            }
            let mut sections = Ini::new_cs().load(&path).map_err(|cause| Error::usage(cause).of(path.display()))?;
            if let Some(settings) = sections.remove(section) {
                profile.settings.extend(settings);
                is_found = true;
            }
        }
        if !is_found {
            return Err(Error::usage("the AWS files have no such profile").of(&profile).advise("check AWS_PROFILE"));
        }
        Ok(profile)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.settings.get(name)?.clone().filter(|value| !value.is_empty())
    }

    pub fn keys(&self) -> Result<Option<Keys>> {
        if let Some(setting) = UNSUPPORTED.into_iter().find(|setting| self.get(setting).is_some()) {
            return Err(Error::new(ErrorKind::Unsupported, format_args!("a login by {setting} is not supported"))
                .of(self)
                .advise("first run: eval \"$(aws configure export-credentials --format env)\""));
        }
        if let Some((access_key_id, secret_access_key)) =
            self.get("aws_access_key_id").zip(self.get("aws_secret_access_key"))
        {
            return Ok(Some(Keys { access_key_id, secret_access_key, session_token: self.get("aws_session_token") }));
        }
        self.get("credential_process").map(|command| run(&command).map_err(|error| error.of(self))).transpose()
    }
}

/// Neither the command nor what it prints goes into an error.
fn run(command: &str) -> Result<Keys> {
    let failed = |cause: &str| {
        Error::new(ErrorKind::Denied, format_args!("its credential_process {cause}"))
            .advise("run it by hand to see why")
    };
    // A backslash in a path of Windows escapes nothing.
    let command = if cfg!(windows) { command.replace('\\', r"\\") } else { command.to_owned() };
    let words = shlex::split(&command).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or_else(|| failed("is no command"))?;
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.ok().filter(|output| output.status.success()).ok_or_else(|| failed("failed"))?;
    serde_json::from_slice(&output.stdout).map_err(|_| failed("printed no keys"))
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the AWS profile {}", quoted(&self.name))
    }
}
