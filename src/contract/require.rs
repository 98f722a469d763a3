//! The consumer's gate: does the contract still promise the columns that are relied on?

use super::checklist::{Check, Checklist};
use super::{Contract, DataType};
use crate::error::Result;
use crate::text::{nearest, quoted};

/// Each need is `COLUMN` or `COLUMN:TYPE`.
pub(crate) fn require(contract: &Contract, needs: &[String]) -> Result<Checklist> {
    let mut checks = Vec::new();
    for need in needs {
        let (name, wanted) = match need.rsplit_once(':').filter(|_| contract.field(need).is_none()) {
            Some((name, wanted)) => (name, Some(DataType::parse(wanted).map_err(|error| error.of(need))?)),
            None => (need.as_str(), None),
        };
        let mut record = |check, passes, message| checks.push(Check::new(check, &[name.into()], Some(passes), message));
        let Some(field) = contract.field(name) else {
            let likely =
                nearest(name, contract.column_names()).map(|likely| format!("; the nearest is {}", quoted(likely)));
            record("column", false, format!("the contract does not promise it{}", likely.unwrap_or_default()));
            continue;
        };
        record("column", true, "the contract promises it".into());
        match (&field.data_type, wanted) {
            (_, None) => {}
            (None, Some(wanted)) => record("type", false, format!("needed as {wanted}, and no type is promised")),
            (Some(promised), Some(wanted)) => {
                record("type", promised.serves(&wanted), format!("needed as {wanted}, promised as {promised}"))
            }
        }
    }
    Ok(Checklist::new(contract, checks))
}
