//! Aligns two datasets: settles the key, has the rows compared on it, and sums the result up.

use super::added::{self, AddedBatch};
use super::key::{self, Key, pair_rows, unique_keys};
use super::role::Role;
use super::timeline::Timeline;
use super::{renames, summary};
use crate::error::Result;
use crate::execution::Aligned;
use crate::execution::rows::{
    AlignedSample, Matched, RowAccess, RowDiff, RowOptions, Sample, SampleLimits, SampleRate, Segments, Survey,
};
use crate::model::thresholds::{CONVINCING_AGREEMENT, MIN_FOUND_SHARE};
use crate::model::{AddedValues, Alignment, Pair, Pairing, RowAgreements, UpdateKind, is_named_like_an_id};
use crate::source::Dataset;

pub(in crate::execution) struct Aligner<'a> {
    pub matcher: &'a mut dyn RowAccess,
    pub datasets: [&'a Dataset; 2],
    pub pairing: &'a Pairing<'a>,
    /// The user's. Their key, tolerances and exclusions hold, but every row is aligned whatever their window.
    pub options: &'a RowOptions,
    /// The kind of update, if the user has said it.
    pub declared: Option<UpdateKind>,
}

impl Aligner<'_> {
    /// Finds out which rows were kept, added and removed, and compares them as the user asked.
    pub fn align(&mut self) -> Result<Aligned> {
        let mut aligned = Aligned::default();
        let is_two_samples = self.declared == Some(UpdateKind::Sample);
        if !is_two_samples || !self.options.key.is_empty() {
            let (alignment, rows) = self.align_every_row()?;
            aligned.alignment = if is_two_samples { None } else { alignment };
            if self.options.key.is_empty() {
                aligned.inferred_rows = rows;
            } else {
                aligned.key_repeats = rows.as_ref().map_or([0, 0], |rows| rows.evidence().repeats);
                aligned.rows = rows;
            }
        }
        // A window, or whole rows, is another comparison than the one that aligned every row on a key.
        if self.options.are_wanted() && (aligned.rows.is_none() || self.options.bounded.is_some()) {
            aligned.rows = Some(self.compare_as_asked()?);
        } else if self.options.are_exported && aligned.rows.is_none() && aligned.inferred_rows.is_none() {
            aligned.inferred_rows = Some(self.compare_as_asked()?);
        }
        Ok(aligned)
    }

    fn compare_as_asked(&mut self) -> Result<RowDiff> {
        let matched = self.matcher.match_rows(self.datasets, self.pairing, self.options)?;
        matched.compare(self.datasets, self.options, self.sample_rows())
    }

    /// Whoever says what kind of update it is vouches that the rows align.
    fn is_declared(&self) -> bool {
        self.declared.is_some_and(|kind| kind != UpdateKind::Sample)
    }

    /// The alignment, if the rows align, and the row comparison if it is on a named key or will be browsed.
    fn align_every_row(&mut self) -> Result<(Option<Alignment>, Option<RowDiff>)> {
        if !self.options.key.is_empty() {
            let options = self.on_key(self.options.key.clone());
            let matched = self.matcher.match_rows(self.datasets, self.pairing, &options)?;
            let (alignment, rows) = self.compare(matched, &options, true)?;
            return Ok((alignment, Some(rows)));
        }
        let (options, matched, has_key) = match self.try_hashed_key()? {
            Some((options, matched)) => (options, matched, true),
            None => {
                let survey = self.survey()?;
                let Some(key) = key::infer(&survey, &self.roles_in(&survey), self.is_declared()) else {
                    return Ok((None, None));
                };
                let names =
                    |columns: &[usize]| columns.iter().map(|column| survey.old.columns[*column].name.clone()).collect();
                let options = match &key {
                    Key::Columns(columns) | Key::AllButOne(columns) => self.on_key(names(columns)),
                    Key::WholeRows => self.on_key(Vec::new()),
                };
                drop(survey);
                let matched = self.matcher.match_rows(self.datasets, self.pairing, &options)?;
                (options, matched, matches!(key, Key::Columns(_)))
            }
        };
        let (alignment, rows) = self.compare(matched, &options, has_key)?;
        let rows = Some(rows).filter(|_| alignment.is_some() && options.are_browsed);
        Ok((alignment.map(|alignment| Alignment { key_inferred: has_key, ..alignment }), rows))
    }

    /// What rows that pair up show about the columns that their names do not pair.
    pub fn compare_unpaired_columns(&self) -> Result<RowAgreements> {
        let survey = self.survey()?;
        let key = if self.options.key.is_empty() {
            key::infer(&survey, &self.roles_in(&survey), false)
        } else {
            Some(Key::Columns((0..survey.key_end).collect()))
        };
        let columns = match key {
            None => return Ok(RowAgreements::new()),
            Some(Key::Columns(columns) | Key::AllButOne(columns)) => columns,
            Some(Key::WholeRows) => (0..survey.compared_end).collect(),
        };
        let pairs = pair_rows(&survey.old.hash_rows(&columns), &survey.new.hash_rows(&columns));
        Ok(renames::agreements(&survey, self.pairing, &pairs))
    }

    fn on_key(&self, key: Vec<String>) -> RowOptions {
        RowOptions { key, bounded: None, ..self.options.clone() }
    }

    fn sample_rows(&self) -> u64 {
        let one_sided = self.pairing.removed.iter().chain(&self.pairing.added).map(|placed| placed.column);
        self.matcher.sample_limits().rows_of(self.pairing.pairs.iter().map(|pair| pair.new).chain(one_sided))
    }

    fn survey(&self) -> Result<Survey> {
        // A tolerance may name a column that is not paired yet, and has no say in which rows belong together.
        let options = RowOptions { tolerances: Vec::new(), cursor: None, ..self.on_key(self.options.key.clone()) };
        self.matcher.survey(self.datasets, self.pairing, &options, self.sample_rows())
    }

    fn roles_in(&self, survey: &Survey) -> Vec<Role> {
        roles(&pairs_of(self.pairing, &survey.old, survey.compared_end), &survey.old)
    }

    /// Large data is spared the search if it was hashed on a unique column, and nearly every row came out identical.
    fn try_hashed_key(&mut self) -> Result<Option<(RowOptions, Box<dyn Matched>)>> {
        let Some(key) = self.matcher.hashed_key() else { return Ok(None) };
        let Some(pair) = self.pairing.pairs.iter().find(|pair| pair.name() == key[0]) else { return Ok(None) };
        let is_large = pair.old.rows > self.sample_rows();
        // Ids 1 to n beside a flag or two make identical rows by chance.
        let rows_are_varied =
            self.pairing.pairs.iter().any(|other| other.name() != pair.name() && other.old.distinct > Some(100));
        let can_be_key =
            pair.old.distinct == Some(pair.old.rows) && (is_named_like_an_id(pair.name()) || pair.old.text.is_some());
        if !is_large || !rows_are_varied || !can_be_key {
            return Ok(None);
        }
        let options = self.on_key(key);
        let matched = self.matcher.match_rows(self.datasets, self.pairing, &options)?;
        Ok(if matched.identical_share() >= CONVINCING_AGREEMENT { Some((options, matched)) } else { None })
    }

    /// `has_key` is false where the options' key is only all columns but one.
    fn compare(
        &self,
        matched: Box<dyn Matched>,
        options: &RowOptions,
        has_key: bool,
    ) -> Result<(Option<Alignment>, RowDiff)> {
        let repeats = matched.repeats();
        let is_reported = (options.are_browsed || !self.options.key.is_empty()) && self.options.bounded.is_none();
        let segments = if is_reported { Segments::Sought } else { Segments::Skipped };
        let (rows, sample) = matched.compare_and_sample(self.datasets, options, self.sample_rows(), segments)?;
        let evidence = rows.evidence();
        let pairs = pairs_of(self.pairing, &sample.old, sample.old.columns.len());
        let key: Vec<usize> = if has_key { (0..evidence.key.len()).collect() } else { Vec::new() };
        let alignment = summary::summarise(
            evidence,
            repeats,
            &sample,
            &pairs,
            &key,
            &roles(&pairs, &sample.old),
            options.are_browsed,
        );
        let kept = alignment.counts.kept;
        let is_found_again = kept as f64 >= MIN_FOUND_SHARE * (kept + alignment.lost_rows()) as f64;
        Ok((
            if is_found_again || self.is_declared() || self.pairing.row_counts()[1] == 0 {
                Some(alignment)
            } else {
                None
            },
            rows,
        ))
    }
}

/// The pair of each of a sample's first `count` columns.
fn pairs_of<'a>(pairing: &Pairing<'a>, sample: &Sample, count: usize) -> Vec<Pair<'a>> {
    let by_name: hashbrown::HashMap<&str, &Pair<'a>> = pairing.pairs.iter().map(|pair| (pair.name(), pair)).collect();
    sample.columns[..count].iter().map(|column| *by_name[column.name.as_str()]).collect()
}

fn roles(pairs: &[Pair<'_>], sample: &Sample) -> Vec<Role> {
    pairs.iter().zip(&sample.columns).map(|(pair, column)| Role::of(pair.old, column)).collect()
}

/// For an old version that is only a profile: the new one's rows after the last old period, beside its own earlier
/// rows. `period` is a place among the pairs, and there is one result for each pair. `split` draws the earlier and the
/// later rows at two rates.
pub(in crate::execution) fn survey_added(
    pairing: &Pairing<'_>,
    period: usize,
    added_rows: u64,
    limits: SampleLimits,
    split: impl FnOnce([SampleRate; 2]) -> Result<AlignedSample>,
) -> Result<Vec<AddedValues>> {
    let most_rows = limits.rows_of(pairing.pairs.iter().map(|pair| pair.new));
    let earlier_rows = pairing.pairs[period].new.rows.saturating_sub(added_rows);
    let rates = [earlier_rows, added_rows].map(|rows| SampleRate::to_get(most_rows, rows));
    let sample = split(rates)?;
    if sample.old.rows == 0 || sample.added.is_empty() {
        return Ok(Vec::new());
    }
    let roles = roles(&pairing.pairs, &sample.old);
    // Only the series matter here: the labels that make a key together with the period.
    let mut columns: Vec<usize> =
        (0..roles.len()).filter(|column| *column != period && roles[*column] != Role::Measure).collect();
    columns.sort_by_key(|column| roles[*column]);
    columns.insert(0, period);
    let all: Vec<usize> = (0..roles.len()).collect();
    let keys = unique_keys(&sample.old, &columns, &sample.old.hash_rows(&all));
    let with_period = keys.into_iter().filter(|key| key.columns.contains(&period));
    let key = with_period.min_by_key(|key| key.has_repeats).map(|key| key.columns).unwrap_or_default();

    let timeline = Timeline::new(&sample, period, &key, &roles);
    let batch = AddedBatch::new(&sample, &key, &roles, Some(&timeline));
    Ok(all.into_iter().map(|column| added::summarise(&batch, column)).collect())
}
