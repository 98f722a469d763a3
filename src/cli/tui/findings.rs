//! The findings and the rules, in the form that the browser shows.

use datasemver_tui as tui;
use hashbrown::HashMap;

use super::rows;
use crate::model::ChangeKind;
use crate::report::{Standing, Story, is_about_the_schema};
use crate::text::{brief, counted, printable};
use crate::verdict::{Rule, Selector, explain};
use crate::{Report, Severity};

/// `reports` are one comparison under each set of rules.
pub(super) fn judgements(reports: &[Report]) -> Vec<tui::Judgement> {
    let places: HashMap<&str, usize> =
        reports[0].columns.iter().enumerate().map(|(place, column)| (column.name.as_str(), place)).collect();
    reports.iter().map(|report| judgement(report, &places)).collect()
}

pub(super) fn standing(standing: Standing) -> tui::Standing {
    match standing {
        Standing::Major => tui::Standing::Major,
        Standing::Minor => tui::Standing::Minor,
        Standing::Accepted => tui::Standing::Accepted,
        Standing::Patch => tui::Standing::Patch,
        Standing::Unclassified => tui::Standing::Unclassified,
        Standing::Ignored => tui::Standing::Ignored,
    }
}

pub(super) fn rating(severity: Option<Severity>) -> tui::Standing {
    standing(severity.map_or(Standing::Ignored, Standing::from))
}

fn judgement(report: &Report, places: &HashMap<&str, usize>) -> tui::Judgement {
    let (routine, stories): (Vec<_>, Vec<_>) = report.stories().into_iter().partition(Story::is_routine);
    let mut findings: Vec<_> = stories.iter().map(|story| finding(report, story, places)).collect();
    let mut placed: Vec<_> = stories.iter().enumerate().collect();
    if !routine.is_empty() {
        placed.extend(routine.iter().map(|story| (findings.len(), story)));
        findings.push(routine_findings(&routine));
    }
    let notes = report.notes().iter().cloned();
    findings.extend(notes.map(|description| tui::Finding { description, ..tui::Finding::default() }));
    let (verdict, step) = report.verdict();
    tui::Judgement {
        rules_name: report.rules.name().into(),
        bump: report.bump().map(|bump| rating(Some(bump))),
        verdict,
        step,
        facts: facts(report),
        findings,
        rules: rules(report, &placed),
        changelog: report.changelog_entry(),
    }
}

/// One entry for all that the update explains and no rule counts.
fn routine_findings(stories: &[Story<'_>]) -> tui::Finding {
    let explanation = explain(Selector::ExplainedByUpdate);
    let mut paragraphs = vec![explanation.consequence.to_owned()];
    for story in stories {
        let findings = [&story.finding].into_iter().chain(&story.effects);
        paragraphs.extend(findings.map(|finding| finding.change.description().to_owned()));
    }
    tui::Finding {
        standing: tui::Standing::Ignored,
        description: format!("The update explains {}", counted(stories.len() as u64, "finding")),
        explanation: paragraphs,
        ..tui::Finding::default()
    }
}

fn finding(report: &Report, story: &Story<'_>, places: &HashMap<&str, usize>) -> tui::Finding {
    let (change, rule) = (story.finding.change(), story.finding.rule.as_ref());
    let mut facts = vec![(
        "Rule".into(),
        rule.map_or_else(|| format!("none covers {}", change.kind), |rule| format!("{}: {rule}", rule.heading())),
    )];
    facts.extend(story.finding.id().map(|id| ("Id".into(), id.into())));
    facts.extend(story.finding.accepted_because().map(|reason| ("Accepted".into(), printable(reason).into_owned())));
    if let Some(rule) = rule
        && let Some(threshold) = rule.threshold
        && let Some(measured) = rule.measured(change)
    {
        facts.push(("Threshold".into(), format!("{} is above {threshold}: {}", brief(measured), rule.condition.unit)));
    }
    let is_instant = |name: &str| {
        change.kind == ChangeKind::PeriodExtended
            || (change.metric("mean_shift_seconds").is_some() && matches!(name, "mean_old" | "mean_new"))
    };
    let figures =
        change.metrics().chain(change.details().into_iter().filter_map(|(name, value)| Some((name, value.as_f64()?))));
    let figures: Vec<_> = figures
        .filter(|(name, _)| !is_instant(name))
        .map(|(name, value)| format!("{name}\u{a0}{}", brief(value)))
        .collect();
    if !figures.is_empty() {
        facts.push(("Measured".into(), figures.join(", ")));
    }
    facts.extend(story.effects.iter().map(|effect| ("Explains".into(), effect.change.description().to_owned())));
    let explanation = explain(Selector::Kind(change.kind));
    let place = report.findings().element_offset(story.finding);
    tui::Finding {
        standing: standing(story.standing),
        id: story.finding.id().map(String::from),
        description: change.description().to_owned(),
        facts,
        explanation: vec![format!("{} {}", explanation.meaning, explanation.consequence)],
        column: change.column.iter().chain(&change.also_about).find_map(|name| places.get(name.as_str()).copied()),
        is_about_rows: !is_about_the_schema(change.kind),
        lead: place.and_then(|place| rows::lead(report, change, place)),
    }
}

/// Those that were hit come first. What no rule covers is listed as one more. Each story comes with
/// its place among the findings.
fn rules(report: &Report, stories: &[(usize, &Story<'_>)]) -> Vec<tui::Rule> {
    let hits = |rule: Option<&Rule>| -> Vec<(usize, String)> {
        let findings = stories.iter().flat_map(|&(place, story)| {
            [&story.finding].into_iter().chain(&story.effects).map(move |finding| (place, finding))
        });
        findings
            .filter(|(_, finding)| finding.rule.as_ref() == rule)
            .map(|(place, finding)| (place, finding.change.description().to_owned()))
            .collect()
    };
    let listed = report.rules.list.iter().enumerate().map(|(order, rule)| tui::Rule {
        standing: rating(rule.severity),
        name: rule.to_string(),
        origin: format!("From {}. It is number {} in the order of trying.", report.rules.layers[rule.layer], order + 1),
        meaning: match rule.threshold {
            Some(threshold) => {
                format!(
                    "Matches {} when {threshold} is exceeded by {}.",
                    rule.condition.selector.id(),
                    rule.condition.unit
                )
            }
            None => explain(rule.condition.selector).meaning.into(),
        },
        hits: hits(Some(rule)),
    });
    let uncovered = tui::Rule {
        standing: tui::Standing::Unclassified,
        name: "covered by no rule".into(),
        origin: "Name them in a rules file to have them counted.".into(),
        meaning: "These findings are shown, and never raise the version.".into(),
        hits: hits(None),
    };
    let mut rules: Vec<_> = listed.collect();
    if !uncovered.hits.is_empty() {
        rules.push(uncovered);
    }
    rules.sort_by_key(|rule| (rule.hits.is_empty(), rule.standing));
    rules
}

/// Who is affected, and what was excused.
fn facts(report: &Report) -> Vec<(String, String)> {
    let impacts = report
        .consumers()
        .iter()
        .map(|impact| format!("{} {}", impact.name(), impact.bump().map_or("none", Severity::name)));
    let consumers = impacts.collect::<Vec<_>>().join(", ");
    let consumers = (!consumers.is_empty()).then(|| ("Consumers".into(), consumers));
    let mut reasons: Vec<&str> =
        report.acceptances_used().iter().map(|acceptance| acceptance.reason.as_str()).collect();
    reasons.dedup();
    consumers.into_iter().chain(reasons.into_iter().map(|reason| ("Accepted".into(), reason.into()))).collect()
}
