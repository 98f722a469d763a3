//! Many datasets in one run.
//!
//! Targets, schemas, workbooks, git and DVC each find a [`Batch`] of jobs, one for each dataset. One runner compares them,
//! and one report tells of them. A dataset that could not be compared makes the run incomplete, so no
//! gate passes on data that it did not see.

mod batch;
mod cases;
mod config;
mod contract_change;
mod dataset_settings;
mod default_branch;
mod draft;
mod dvc;
mod dvc_command;
mod file_change;
mod git;
mod git_changes;
mod grouping;
mod history;
mod json;
mod listing;
pub(crate) mod log;
mod lookup;
mod pair_settings;
mod parts;
mod paths;
mod primary_key;
mod recognise;
pub(crate) mod release;
mod render;
mod repository;
mod run;
mod run_files;
mod run_report;
mod schemas;
mod sheets;
mod target_database;
mod targets;
mod two_settings;
mod variables;
mod version_control;
mod workbooks;

pub(crate) use batch::Batch;
pub(crate) use config::{Config, FILE_NAME, SettingsFiles};
pub(crate) use default_branch::base_of_branch;
pub(crate) use draft::Origin;
pub(crate) use dvc::find as find_in_dvc;
pub(crate) use git::{Start, find as find_in_git};
pub(crate) use listing::Listing;
pub(crate) use pair_settings::{note_on_unused_settings, options_of_pair};
pub(crate) use parts::find as find_in_parts;
pub(crate) use repository::{Range, Target};
pub(crate) use run::{run, run_one};
pub(crate) use run_report::RunReport;
pub(crate) use schemas::find as find_in_schemas;
pub(crate) use targets::find as find_between_targets;
pub(crate) use workbooks::find as find_in_workbooks;
