//! The report in the form that the browser shows.

use datasemver_tui as tui;
use hashbrown::HashMap;

use super::findings;
use super::subject::Versions;
use crate::model::value::Family;
use crate::model::{ColumnProfile, DateSpelling, History, Update, is_named_like_an_id, key_rank};
use crate::project::Listing;
use crate::report::{ColumnDiff, Status, words};
use crate::text::{brief, grouped, percent};
use crate::{Options, Report};

/// The overview has room for no more.
const SHOWN_SEGMENTS: usize = 2;

/// `reports` are one comparison under each set of rules.
pub(super) fn comparison(reports: &[Report]) -> tui::Comparison {
    let report = &reports[0];
    tui::Comparison {
        headline: report.headline(),
        sources: without_shared_folder(report.profiles.each_ref().map(|profile| profile.source())),
        size: report.size(),
        facts: facts(report),
        history: report.history.as_deref().map(history),
        judgements: findings::judgements(reports),
        columns: columns(report),
        key_choices: key_choices(report),
        ..tui::Comparison::default()
    }
}

pub(super) fn listing(listing: &Listing<Versions>) -> tui::Listing {
    let entries = listing.entries.iter().map(|entry| tui::ListEntry {
        standing: if entry.has_failed { tui::Standing::Major } else { findings::rating(entry.bump) },
        verdict: entry.verdict.into(),
        name: entry.name.clone(),
        step: entry.step.clone(),
        summary: entry.summary.clone(),
        details: entry
            .details
            .iter()
            .map(|(standing, text)| (standing.map(findings::standing).unwrap_or_default(), text.clone()))
            .collect(),
        can_open: entry.subject.is_some(),
    });
    tui::Listing { title: listing.title.clone(), conclusion: listing.conclusion.clone(), entries: entries.collect() }
}

fn facts(report: &Report) -> Vec<(String, String)> {
    let mut facts = vec![("Table", report.facts())];
    facts.extend(report.update().map(|update| ("Update", told(update))));
    if report.headline().is_none() {
        facts.push(("Summary", report.summary()));
    }
    let segments = report.rows_to_browse().into_iter().flat_map(|rows| &rows.summary().segments);
    facts.extend(segments.take(SHOWN_SEGMENTS).map(|segment| ("Where", words::segment(segment))));
    facts.into_iter().map(|(label, text)| (label.into(), text)).collect()
}

/// Such as `append along 'day': 90 kept (2 revised), 10 added, 0 removed`.
fn told(update: &Update) -> String {
    let along = update.period_column.as_ref().map(|column| format!(" along '{column}'")).unwrap_or_default();
    let Some(counts) = update.counts else { return format!("{}{along}", update.kind) };
    let revised =
        counts.revised.filter(|rows| *rows > 0).map(|rows| format!(" ({} revised)", grouped(rows))).unwrap_or_default();
    let [kept, added, removed] = [counts.kept, counts.added, counts.removed].map(grouped);
    format!("{}{along}: {kept} kept{revised}, {added} added, {removed} removed", update.kind)
}

fn history(history: &History) -> tui::History {
    let stretches = history.stretches.iter().cloned().map(|own| tui::Stretch {
        first: own.first,
        last: own.last,
        periods: own.periods,
        kept: own.kept,
        revised: own.revised,
        added: own.added,
        removed: own.removed,
        sums: own.sums,
    });
    tui::History {
        period_column: history.period_column.clone(),
        stretches: stretches.collect(),
        measures: history.measures.clone(),
        is_estimated: history.is_estimated,
    }
}

/// Why the user cannot pick a key, if that is so.
pub(super) fn keyless_reason(report: &Report, versions: &Versions, options: &Options) -> Option<&'static str> {
    if options.schema_only {
        Some("--schema-only reads no rows. Leave it out to compare them.")
    } else if !versions.can_be_read_again() {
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

fn columns(report: &Report) -> Vec<tui::Column> {
    let places: HashMap<&str, usize> =
        report.rows_to_browse().into_iter().flat_map(|rows| rows.columns().zip(0..)).collect();
    let differing = report.rows_to_browse().into_iter().flat_map(|rows| &rows.summary().columns);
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
