//! Decides whether a file may be written.
//!
//! It does not try to know every file that is precious. It knows its own earlier outputs, and refuses all else.

use std::path::{Path, PathBuf};

use clap::Args;

use super::kind::Kind;
use crate::error::{Error, Result};
use crate::project::FILE_NAME;
use crate::source::{Overlap, overlap};
use crate::text::quoted;
use crate::{InputFormat, Options, Source, atomic_file};

#[derive(Args, Clone, Copy, Default)]
pub(in crate::cli) struct Force {
    /// Write an output even over data, settings or another file of yours
    #[arg(long = "force")]
    pub is_given: bool,
}

#[derive(Clone, Default)]
pub(in crate::cli) struct Guard {
    inputs: Vec<Source>,
    /// With `--input-format`, a file of any name is a part of its folder.
    format: Option<InputFormat>,
    /// The rules files in use.
    rules: Vec<PathBuf>,
    is_forced: bool,
}

impl Guard {
    pub fn new(inputs: &[Source], options: &Options, force: Force) -> Self {
        let rules = options.rules.layers.iter().filter_map(|name| Path::new(name).canonicalize().ok());
        Self { inputs: inputs.to_vec(), format: options.read.format, rules: rules.collect(), is_forced: force.is_given }
    }

    pub fn check(&self, path: &Path, kind: Kind) -> Result<()> {
        self.check_target(path, kind).map_err(|error| error.of(path.display()))
    }

    /// The outputs of one run, which must not replace one another either.
    pub fn check_all(&self, outputs: &[(&Path, Kind)]) -> Result<()> {
        let mut targets = Vec::new();
        for (path, kind) in outputs {
            self.check(path, *kind)?;
            let target = atomic_file::target(path)?;
            if targets.contains(&target) {
                return Err(Error::usage("two outputs would go to this file")
                    .of(path.display())
                    .advise("give each its own"));
            }
            targets.push(target);
        }
        Ok(())
    }

    fn check_target(&self, path: &Path, kind: Kind) -> Result<()> {
        let target = atomic_file::writable_target(path)?;
        if self.is_forced {
            return Ok(());
        }
        let objection = match self.use_in_this_run(&target, kind) {
            Some(objection) => Some(objection),
            None => kind.objection_to(&target)?,
        };
        let Some(objection) = objection else { return Ok(()) };
        let way_out = match kind {
            Kind::Draft if target.exists() => "edit it, or move it away first",
            Kind::Sidecar => "move it away first",
            _ => "name another file",
        };
        Err(Error::usage(objection).advise(format_args!("{way_out}; --force writes it all the same")))
    }

    /// Why a file may not be written, whatever it holds and even if it is not there yet.
    fn use_in_this_run(&self, target: &Path, kind: Kind) -> Option<String> {
        for input in &self.inputs {
            match overlap(input, target, self.format) {
                Some(Overlap::Whole) => return Some("this would overwrite the data that is being read".into()),
                Some(Overlap::Part) => {
                    let verb = if target.exists() { "overwrite" } else { "become" };
                    return Some(format!("this would {verb} a part of {}", quoted(&input.to_string())));
                }
                None => {}
            }
        }
        let is_project_file = kind != Kind::Draft && target.ends_with(FILE_NAME);
        if is_project_file || self.rules.iter().any(|rules| rules == target) {
            return Some("this is a file of settings".into());
        }
        None
    }
}
