//! The dashboard: a local page over [`analyze`](crate::analyze).
//!
//! Every request passes the `guard`, and then goes by `routes` to a static file or to the `api`.
//! Comparisons run off the server's thread, a few at a time (`server`). The `rows` of the latest are kept for paging.

mod api;
mod choices;
mod comparison;
mod failure;
mod guard;
mod history;
mod routes;
mod rows;
mod server;
mod upload;

pub(crate) use routes::serve;
pub(crate) use server::Settings;
