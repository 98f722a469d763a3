//! One line on what happened, for a list of many versions. It is safe to print.

use super::assessment::Assessment;
use super::listing;
use super::story::Standing;
use crate::text::counted;

/// The gravest finding if there is one that the headline does not tell, and else the headline.
pub(super) fn line(assessment: &Assessment) -> String {
    let lines = listing::of_changelog(assessment);
    let headline = assessment.headline();
    let bump = assessment.bump().map(Standing::from);
    let Some(gravest) = lines.first() else {
        return headline.unwrap_or_else(|| match assessment.identical {
            Some(true) => "The data is identical".into(),
            _ if assessment.findings.is_empty() => "No change was found".into(),
            _ => "No rule counts what was found".into(),
        });
    };
    let is_the_reason = gravest.standing != Standing::Patch && bump.is_some_and(|bump| gravest.standing <= bump);
    let (told, others) = match headline {
        Some(headline) if !is_the_reason => (headline, 0),
        _ => (gravest.short_text(), lines.len() - 1),
    };
    if others == 0 { told } else { format!("{told} (and {})", counted(others as u64, "more change")) }
}
