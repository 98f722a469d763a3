//! Marks the findings that were accepted, and those that follow from them.

use hashbrown::HashMap;

use super::Finding;
use crate::model::{Acceptance, Cause, ChangeKind};

pub(crate) fn apply_acceptances(findings: &mut [Finding], acceptances: &[Acceptance]) {
    let by_id: HashMap<&str, &Acceptance> =
        acceptances.iter().map(|accepted| (accepted.id.as_str(), accepted)).collect();
    for finding in findings.iter_mut() {
        finding.acceptance = finding.id().and_then(|id| by_id.get(id)).map(|accepted| (*accepted).clone());
    }
    // An effect may be the cause of another.
    while pass_on_to_effects(findings) {}
}

/// Returns whether any finding was marked.
fn pass_on_to_effects(findings: &mut [Finding]) -> bool {
    let mut accepted: HashMap<(ChangeKind, Option<String>), Acceptance> = HashMap::new();
    for finding in findings.iter() {
        let (change, Some(acceptance)) = (&finding.change, &finding.acceptance) else { continue };
        accepted.insert((change.kind, change.column.clone()), acceptance.clone());
        for column in &change.also_about {
            accepted.insert((change.kind, Some(column.clone())), acceptance.clone());
        }
    }
    let mut has_marked = false;
    for finding in findings.iter_mut().filter(|finding| finding.acceptance.is_none()) {
        let Some(Cause::Finding(cause)) = finding.change.explained_by else { continue };
        let on_its_column = accepted.get(&(cause, finding.change.column.clone()));
        finding.acceptance = on_its_column.or_else(|| accepted.get(&(cause, None))).cloned();
        has_marked |= finding.acceptance.is_some();
    }
    has_marked
}
