//! Whether a changed contract may be published.

use jiff::civil::Date;

use crate::contract::Contract;
use crate::text::{counted, printable};
use crate::verdict::{Finding, Gate};

pub(super) enum Decision {
    Publish,
    PublishWithNote(String),
    Refuse(String),
}

/// A break may be published only under a new major version, and after notice.
pub(super) fn decide(old: &Contract, new: &Contract, findings: &[Finding], today: Date) -> Decision {
    let stated = new.version;
    if stated < old.version {
        return Decision::Refuse(format!("the version went back from {} to {stated}", old.version));
    }
    let bump = findings.iter().filter_map(Finding::severity).max();
    let deserved = old.version.bumped(bump).unwrap_or(old.version);
    if Gate::Major.refusal(findings).is_none() {
        if stated < deserved {
            let note = format!("nothing breaks; it says version {stated}, and deserves {deserved}");
            return Decision::PublishWithNote(note);
        }
        return Decision::Publish;
    }

    let mut lacks = Vec::new();
    if stated < deserved {
        lacks.push(format!("it says version {stated} and needs {}", deserved.major));
    }
    if let Some(lack) = notice_owed(old, new, today) {
        lacks.push(lack);
    }
    if !lacks.is_empty() {
        return Decision::Refuse(printable(&format!("this breaks consumers: {}", lacks.join(", and "))).into_owned());
    }
    let mut note = format!("the break may be published: the version is {stated}");
    if old.notice_days > 0 {
        note += &format!(", and the notice of {} has run", counted(old.notice_days.into(), "day"));
    }
    Decision::PublishWithNote(note)
}

/// The notice period is the old contract's, which is the one that consumers were promised.
fn notice_owed(old: &Contract, new: &Contract, today: Date) -> Option<String> {
    if old.notice_days == 0 {
        return None;
    }
    let period = counted(old.notice_days.into(), "day");
    let Some(given) = new.notice_given else {
        return Some(format!("consumers are owed {period} of notice; tell them, and add notice_given: {today}"));
    };
    if old.notice_given.is_some_and(|earlier| given <= earlier) {
        return Some(format!(
            "the notice of {given} was for an earlier version; tell consumers, and write notice_given: {today}"
        ));
    }
    let end = given.saturating_add(jiff::Span::new().days(old.notice_days));
    if today < end {
        return Some(format!("the notice of {period}, given on {given}, runs until {end}"));
    }
    None
}
