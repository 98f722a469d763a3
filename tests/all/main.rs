//! The one integration test binary: each further one would link every dependency again.

#[cfg(unix)]
mod acceptances;
#[cfg(unix)]
mod action;
mod browser;
mod buckets;
#[cfg(unix)]
mod ci_formats;
#[cfg(unix)]
mod cluster;
mod command_line;
#[cfg(unix)]
mod consumers;
mod contracts;
mod contracts_standard;
mod damage;
mod dashboard;
mod databases;
mod delimited;
mod delta;
mod docs;
mod drafts;
mod empty_text;
mod engines;
mod excel;
mod faulty_proxy;
mod findings;
mod formats;
#[cfg(unix)]
mod gates;
mod installer;
mod json_shapes;
mod layers;
mod lists;
#[cfg(unix)]
mod log;
#[cfg(unix)]
mod logins;
mod messy;
mod notation;
mod outputs;
mod packed;
mod pair_settings;
#[cfg(unix)]
mod pre_commit;
mod projects;
mod properties;
mod public_api;
mod pushdown;
mod queries;
#[cfg(unix)]
mod releases;
mod rows;
mod rows_folder;
mod schemas;
mod scope;
mod scoped_rules;
mod segments;
mod server_log;
mod sources;
mod stored_updates;
mod support;
mod telling;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod trino;
#[cfg(unix)]
mod trino_parity;
mod trino_protocol;
#[cfg(unix)]
mod typed;
mod update;
mod updates;
mod urls;
mod verdicts;
mod web;
mod workbooks;
mod writers;
