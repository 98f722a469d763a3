//! From findings to a bump. Causes are linked to their effects, the rules give each finding its
//! severity, an acceptance lowers that to a patch, and the gate passes or refuses the result. No severity is decided anywhere else.

mod acceptance;
mod causes;
mod consumer;
mod finding;
mod gate;
mod identity;
mod presence;
mod rules;
mod severity;
mod version;

pub(crate) use acceptance::apply_acceptances;
pub(crate) use causes::link_causes;
pub(crate) use consumer::{ColumnsRead, check_consumer};
pub use consumer::{Consumer, Impact};
pub use finding::Finding;
pub(crate) use gate::{Gate, WaysOut};
pub(crate) use identity::give_ids;
pub(crate) use presence::Presence;
pub use rules::Rules;
pub(crate) use rules::{Condition, Explanation, Rule, Selector, explain, reference};
pub use severity::Severity;
pub use version::Version;
