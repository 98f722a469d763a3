//! What the browser shows, and what it asks of its host. Any text here may hold control characters.

mod comparison;
mod history;
mod host;
mod listing;
mod rows;

pub use comparison::{Chart, Column, Comparison, Finding, Judgement, KeyChoice, Lead, Rule, Standing};
pub use history::{History, Stretch};
pub use host::{Failure, Host, Task, Update};
pub use listing::{ListEntry, Listing};
pub use rows::{Condition, Filter, Kind, Query, Row, RowColumn, Rows, Sort, Tally, Transition};
