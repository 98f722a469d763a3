//! Stores give bytes: the file system, a git revision, standard input, a web server, a bucket.
//!
//! A store is one file with an `open` that gives an [`Object`]: a file's bytes, read by range, or a folder that can be
//! listed. Formats see only the [`blob::Blob`], so they read from every store alike.

pub(super) mod blob;
pub(super) mod bookkeeping;
mod bucket;
mod download;
pub(super) mod file_state;
pub(super) mod file_system;
mod git;
pub(super) mod git_command;
mod git_objects;
pub(super) mod git_revision;
mod login;
mod object;
mod open;
pub(super) mod stdin;
pub(super) mod table_format;
mod web;

pub(super) use object::{Entry, Object};
pub(super) use open::{open, open_file, open_folder, open_part, pattern_in};
