//! The report in the form that the browser shows.

use datasemver_tui::{self as tui, Filter, Kind};
use hashbrown::HashMap;

use crate::model::DateSpelling;
use crate::model::value::Family;
use crate::model::{ChangeKind, ColumnProfile, is_named_like_an_id, key_rank};
use crate::report::{ColumnDiff, Standing, Status, Story, words};
use crate::text::{brief, counted, grouped, percent, printable};
use crate::verdict::{Rule, Selector, explain};
use crate::{Options, Report, Severity, Source};

/// `reports` are one comparison under each set of rules.
pub(super) fn comparison(reports: &[Report], sources: &[Source; 2], options: &Options) -> tui::Comparison {
    let report = &reports[0];
    let places: HashMap<&str, usize> =
        report.columns.iter().enumerate().map(|(place, column)| (column.name.as_str(), place)).collect();
    tui::Comparison {
        headline: report.headline(),
        sources: without_shared_folder(report.profiles.each_ref().map(|profile| profile.source())),
        size: report.size(),
        judgements: reports.iter().map(|report| judgement(report, &places)).collect(),
        first_judgement: reports.iter().position(|report| report.rules == options.rules).unwrap_or(0),
        columns: columns(report),
        rows: report.rows().map(|rows| tui::Rows {
            columns: rows.columns().map(String::from).collect(),
            key_length: rows.key().len(),
            equal: rows.equal(),
        }),
        key_choices: key_choices(report),
        keyless_reason: keyless_reason(report, sources, options).map(String::from),
        changelog_path: String::new(),
    }
}

/// Why the user cannot pick a key, if that is so.
fn keyless_reason(report: &Report, sources: &[Source; 2], options: &Options) -> Option<&'static str> {
    if options.schema_only {
        Some("--schema-only reads no rows. Leave it out to compare them.")
    } else if sources.iter().any(Source::is_stdin) {
        Some("Standard input cannot be read again. Name the key with --key.")
    } else if report.profiles.iter().any(|profile| profile.is_stored) {
        Some("A stored profile holds no rows. Name the data itself to compare them.")
    } else {
        None
    }
}

/// The header is short, and what the two have in common says the least.
fn without_shared_folder([old, new]: [&str; 2]) -> String {
    let mut start = 0;
    for (index, (old_byte, new_byte)) in old.bytes().zip(new.bytes()).enumerate() {
        if old_byte != new_byte {
            break;
        }
        if matches!(old_byte, b'/' | b'\\') {
            start = index + 1;
        }
    }
    format!("{} → {}", &old[start..], &new[start..])
}

fn standing(standing: Standing) -> tui::Standing {
    match standing {
        Standing::Major => tui::Standing::Major,
        Standing::Minor => tui::Standing::Minor,
        Standing::Accepted | Standing::Patch => tui::Standing::Patch,
        Standing::Unclassified => tui::Standing::Unclassified,
        Standing::Ignored => tui::Standing::Ignored,
    }
}

fn rating(severity: Option<Severity>) -> tui::Standing {
    standing(severity.map_or(Standing::Ignored, Standing::from))
}

fn judgement(report: &Report, places: &HashMap<&str, usize>) -> tui::Judgement {
    let (routine, stories): (Vec<_>, Vec<_>) = report.stories().into_iter().partition(Story::is_routine);
    let mut findings: Vec<_> = stories.iter().map(|story| finding(story, places)).collect();
    let mut placed: Vec<_> = stories.iter().enumerate().collect();
    if !routine.is_empty() {
        placed.extend(routine.iter().map(|story| (findings.len(), story)));
        findings.push(routine_findings(&routine));
    }
    // The line at the top may be cut short, so the headline is among the notes too.
    let mut notes = Vec::from_iter(report.headline());
    notes.extend(report.alignment().map(|alignment| format!("Rows were {alignment}")));
    notes.extend_from_slice(report.notes());
    findings.extend(notes.into_iter().map(|description| tui::Finding { description, ..tui::Finding::default() }));
    let (verdict, step) = report.verdict();
    tui::Judgement {
        rules_name: report.rules.name().into(),
        bump: report.bump().map(|bump| rating(Some(bump))),
        verdict,
        step,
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

fn finding(story: &Story<'_>, places: &HashMap<&str, usize>) -> tui::Finding {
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
    tui::Finding {
        standing: standing(story.standing),
        description: change.description().to_owned(),
        facts,
        explanation: vec![format!("{} {}", explanation.meaning, explanation.consequence)],
        column: change.column.iter().chain(&change.also_about).find_map(|name| places.get(name.as_str()).copied()),
        rows: match change.kind {
            ChangeKind::RowsModified | ChangeKind::RowsCleaned => Some(Filter::Kind(Kind::Changed)),
            ChangeKind::RowCountIncreased => Some(Filter::Kind(Kind::Added)),
            ChangeKind::RowCountDecreased => Some(Filter::Kind(Kind::Removed)),
            ChangeKind::RowsReplaced if change.metric("rows_removed") > Some(0.0) => Some(Filter::Kind(Kind::Removed)),
            ChangeKind::RowsReplaced => Some(Filter::Kind(Kind::Added)),
            ChangeKind::ValuesChanged => Some(Filter::All),
            _ => None,
        },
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

fn columns(report: &Report) -> Vec<tui::Column> {
    let places: HashMap<&str, usize> = report.rows().into_iter().flat_map(|rows| rows.columns().zip(0..)).collect();
    let differing = report.rows().into_iter().flat_map(|rows| &rows.summary().columns);
    let mismatches: HashMap<&str, String> =
        differing.map(|column| (column.name.as_str(), words::mismatches(column))).collect();
    let column = |column: &ColumnDiff| tui::Column {
        name: column.name.clone(),
        status: column.status.name().into(),
        is_changed: !matches!(column.status, Status::Unchanged | Status::Unverified),
        types: column.types(),
        nulls: column.nulls().unwrap_or_default(),
        distinct: column.distinct().unwrap_or_default(),
        figures: figures(column),
        mismatches: places.get(column.name.as_str()).copied().zip(mismatches.get(column.name.as_str()).cloned()),
    };
    report.columns.iter().map(column).collect()
}

fn figures(column: &ColumnDiff) -> Vec<[String; 3]> {
    type Figure = fn(&ColumnProfile) -> Option<String>;
    const FIGURES: [(&str, Figure); 10] = [
        ("type", |column| Some(column.logical.to_string())),
        ("spelling", |column| column.date_spelling.filter(|spelling| *spelling != DateSpelling::ISO).map(String::from)),
        ("nulls", |column| {
            column.nulls.map(|nulls| {
                if nulls == 0 { "0".into() } else { format!("{} ({})", grouped(nulls), percent(column.null_ratio())) }
            })
        }),
        ("distinct", |column| column.distinct.map(grouped)),
        ("least", |column| Some(column.spell(column.range?.0))),
        ("median", |column| {
            column
                .numbers
                .as_ref()
                .and_then(|numbers| Some(column.spell(*numbers.quantiles.get(numbers.quantiles.len() / 2)?)))
        }),
        ("greatest", |column| Some(column.spell(column.range?.1))),
        ("mean", |column| {
            column.numbers.as_ref()?.mean.filter(|_| column.logical.family() == Family::Number).map(brief)
        }),
        ("length", |column| {
            column.text.as_ref().map(|text| {
                if text.shortest == text.longest {
                    text.longest.to_string()
                } else {
                    format!("{} to {}", text.shortest, text.longest)
                }
            })
        }),
        ("shape", |column| Some(column.text.as_ref()?.shapes.top.first()?.0.clone())),
    ];
    let known = FIGURES
        .iter()
        .map(|(label, figure)| (label, column.sides().map(|side| figure(side?))))
        .filter(|(_, values)| values.iter().any(Option::is_some));
    known.map(|(label, [old, new])| [(*label).into(), old.unwrap_or("-".into()), new.unwrap_or("-".into())]).collect()
}

/// The likeliest keys come first.
fn key_choices(report: &Report) -> Vec<tui::KeyChoice> {
    let unique_share = |column: &ColumnProfile| column.distinct.unwrap_or(0) as f64 / column.rows.max(1) as f64;
    let could_be_part = |column: &ColumnProfile| {
        column.nulls == Some(0) && (column.logical.family() != Family::Number || is_named_like_an_id(&column.name))
    };
    let mut candidates = Vec::new();
    for column in report.columns.iter() {
        let (Some(old), Some(new)) = (&column.old, &column.new) else { continue };
        let rank = match key_rank(old, new) {
            Some(rank) => rank,
            None if could_be_part(new) => u8::MAX - 1,
            None => u8::MAX,
        };
        candidates.push(Candidate { name: &new.name, rank, unique_share: unique_share(old).min(unique_share(new)) });
    }
    candidates.sort_by(|a, b| a.rank.cmp(&b.rank).then(b.unique_share.total_cmp(&a.unique_share)));
    candidates.iter().map(Candidate::to_choice).collect()
}

/// A column that both versions have, and so could be in the key.
struct Candidate<'a> {
    name: &'a str,
    /// The lower, the likelier a key.
    rank: u8,
    unique_share: f64,
}

impl Candidate<'_> {
    fn to_choice(&self) -> tui::KeyChoice {
        let remark = if self.unique_share == 1.0 {
            "unique in both versions".into()
        } else {
            format!("{} distinct", percent(self.unique_share))
        };
        tui::KeyChoice { name: self.name.into(), remark }
    }
}
