//! Rules give each finding its severity. They come from YAML files, and three are bundled.

mod catalogue;
mod condition;
mod file;
mod load;
mod rule;
mod set;

pub(crate) use catalogue::{Explanation, explain, reference};
pub(crate) use condition::{Condition, Selector};
pub(crate) use rule::Rule;
pub use set::Rules;
