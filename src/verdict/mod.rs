//! From findings to a bump.

mod gate;
mod presence;
mod rules;
mod version;

pub(crate) use gate::Gate;
pub(crate) use presence::Presence;
pub(crate) use rules::{Condition, Explanation, Rule, explain, reference};
pub use rules::{Finding, Rules, Severity};
pub use version::Version;
