//! What a report says in the summary of a workbook of its rows.

use super::{Report, Standing, words};
use crate::error::Result;
use crate::execution::rows::{DatasetSheet, RowDiff, RowFilter, RowQuery, RowView};
use crate::progress::Progress;
use crate::text::grouped;

impl Report {
    /// With those of its differing rows that `query` asks for.
    pub(crate) fn to_sheet(&self, name: &str, query: &RowQuery, progress: &Progress) -> Result<DatasetSheet> {
        let (verdict, step) = self.verdict();
        let mut facts = vec![("Verdict", format!("{verdict}  {step}"))];
        facts.extend(self.headline().map(|headline| ("What happened", headline)));
        facts.extend(["Old", "New"].into_iter().zip(self.profiles.iter().map(|profile| profile.source().to_owned())));
        facts.push(("Rules", self.rules.name().into()));
        for story in self.stories().iter().filter(|story| story.standing != Standing::Ignored) {
            let reason =
                story.finding.accepted_because().map(|reason| format!(" Because: {reason}")).unwrap_or_default();
            let stop = if reason.is_empty() { "" } else { "." };
            facts.push((story.standing.title(), format!("{}{stop}{reason}", story.finding.change().description())));
        }
        let mut rows: Option<RowView> = None;
        if let Some(compared) = self.rows_to_browse() {
            facts.extend(row_facts(compared));
            let chosen = rows.insert(compared.hold_all(progress)?.select(query, progress)?).count();
            if chosen < compared.count(RowFilter::All) {
                facts.push(("Filtered", format!("Only {} of these rows were chosen for the sheet", grouped(chosen))));
            }
        }
        facts.extend(self.notes().iter().map(|note| ("Note", note.clone())));
        Ok(DatasetSheet {
            name: name.into(),
            facts: facts.into_iter().map(|(label, text)| (label.into(), text)).collect(),
            rows,
        })
    }
}

fn row_facts(rows: &RowDiff) -> Vec<(&'static str, String)> {
    let summary = rows.summary();
    let [equal, changed, removed, added] =
        [summary.equal, summary.unequal, summary.left_only, summary.right_only].map(grouped);
    let mut facts = vec![
        ("Key", if summary.key.is_empty() { "none: whole rows were matched".into() } else { summary.key.join(", ") }),
        ("Rows", format!("{equal} equal, {changed} changed, {removed} removed, {added} added")),
    ];
    facts.extend(summary.segments.iter().map(|segment| ("Where", words::segment(segment))));
    facts
}
