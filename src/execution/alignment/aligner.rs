//! Aligns two datasets: settles the key, has the rows compared on it, and sums the result up.

use super::added::{self, AddedBatch};
use super::key::{self, Key, pair_rows, unique_keys};
use super::role::Role;
use super::timeline::Timeline;
use super::{renames, summary};
use crate::error::Result;
use crate::execution::rows::{
    Matched, Matcher, RowDiff, RowOptions, Sample, SampleRate, Segments, Survey, split_at_period, survey,
};
use crate::model::thresholds::{CONVINCING_AGREEMENT, MIN_FOUND_SHARE};
use crate::model::{AddedValues, Alignment, ColumnProfile, Pair, Pairing, RowAgreements, is_named_like_an_id};
use crate::source::Dataset;

/// A sample holds at most about this many rows, cells and bytes, but no fewer rows than the least.
const MOST_SAMPLE_ROWS: u64 = 100_000;
const MOST_SAMPLE_CELLS: u64 = 1_000_000;
const MOST_SAMPLE_BYTES: u64 = 32 << 20;
const LEAST_SAMPLE_ROWS: u64 = 200;

pub(in crate::execution) struct Aligner<'a, 'm> {
    pub matcher: &'a mut Matcher<'m>,
    pub datasets: [&'a Dataset; 2],
    pub pairing: &'a Pairing<'a>,
    /// The user's. Their key, tolerances and exclusions hold, but every row is aligned whatever their window.
    pub options: &'a RowOptions,
    /// The user has said what kind of update it is, and so that the rows align.
    pub is_declared: bool,
}

impl Aligner<'_, '_> {
    /// The alignment, if the rows align, and the row comparison on a key that the user named.
    pub fn align(&mut self) -> Result<(Option<Alignment>, Option<RowDiff>)> {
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
                let Some(key) = key::infer(&survey, &self.roles_in(&survey), self.is_declared) else {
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
        let (alignment, _) = self.compare(matched, &options, has_key)?;
        Ok((alignment.map(|alignment| Alignment { key_inferred: has_key, ..alignment }), None))
    }

    /// What rows that pair up show about the columns that their names do not pair.
    pub fn compare_unpaired_columns(&self) -> Result<RowAgreements> {
        let survey = self.survey()?;
        let named_key = self.options.key.iter().collect::<hashbrown::HashSet<_>>().len();
        let key = if named_key > 0 {
            Some(Key::Columns((0..named_key).collect()))
        } else {
            key::infer(&survey, &self.roles_in(&survey), false)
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

    fn row_counts(&self) -> [u64; 2] {
        self.pairing.pairs.first().map_or([0, 0], |pair| [pair.old.rows, pair.new.rows])
    }

    pub fn sample_rows(&self) -> u64 {
        let one_sided = self.pairing.removed.iter().chain(&self.pairing.added).map(|placed| placed.column);
        sample_rows(self.pairing.pairs.iter().map(|pair| pair.new).chain(one_sided))
    }

    fn survey(&self) -> Result<Survey> {
        let rates = self.row_counts().map(|rows| SampleRate::to_get(self.sample_rows(), rows));
        // A tolerance may name a column that is not paired yet, and has no say in which rows belong together.
        let options = RowOptions { tolerances: Vec::new(), cursor: None, ..self.on_key(self.options.key.clone()) };
        survey(self.datasets, self.pairing, &options, rates)
    }

    fn roles_in(&self, survey: &Survey) -> Vec<Role> {
        roles(&pairs_of(self.pairing, &survey.old, survey.compared_end), &survey.old)
    }

    /// Large data is spared the search if it was hashed on a unique column, and nearly every row came out identical.
    fn try_hashed_key(&mut self) -> Result<Option<(RowOptions, Matched)>> {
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
    fn compare(&self, matched: Matched, options: &RowOptions, has_key: bool) -> Result<(Option<Alignment>, RowDiff)> {
        let repeats = matched.repeats();
        let is_reported = !self.options.key.is_empty() && self.options.bounded.is_none();
        let segments = if is_reported { Segments::Sought } else { Segments::Skipped };
        let (rows, sample) = matched.compare_and_sample(self.datasets, options, self.sample_rows(), segments)?;
        let evidence = rows.evidence();
        let pairs = pairs_of(self.pairing, &sample.old, sample.old.columns.len());
        let key: Vec<usize> = if has_key { (0..evidence.key.len()).collect() } else { Vec::new() };
        let alignment = summary::summarise(evidence, repeats, &sample, &pairs, &key, &roles(&pairs, &sample.old));
        let kept = alignment.counts.kept;
        let is_found_again = kept as f64 >= MIN_FOUND_SHARE * (kept + alignment.lost_rows()) as f64;
        Ok((if is_found_again || self.is_declared || self.row_counts()[1] == 0 { Some(alignment) } else { None }, rows))
    }
}

fn sample_rows<'a>(columns: impl Iterator<Item = &'a ColumnProfile>) -> u64 {
    const NUMBER_BYTES: u64 = 17;
    let (mut cells, mut bytes) = (0, 0);
    for column in columns {
        cells += 1;
        // Nine in ten texts are no longer than `long`, which stops counting at 511.
        bytes += column
            .text
            .as_ref()
            .map_or(NUMBER_BYTES, |text| if text.long < 511 { text.long + 2 } else { text.longest });
    }
    let fitting = (MOST_SAMPLE_CELLS / u64::max(cells, 1)).min(MOST_SAMPLE_BYTES / bytes.max(1));
    fitting.clamp(LEAST_SAMPLE_ROWS, MOST_SAMPLE_ROWS)
}

/// The pair of each of a sample's first `count` columns.
fn pairs_of<'a>(pairing: &Pairing<'a>, sample: &Sample, count: usize) -> Vec<Pair<'a>> {
    let by_name: hashbrown::HashMap<&str, &Pair<'a>> = pairing.pairs.iter().map(|pair| (pair.name(), pair)).collect();
    sample.columns[..count].iter().map(|column| *by_name[column.name.as_str()]).collect()
}

fn roles(pairs: &[Pair<'_>], sample: &Sample) -> Vec<Role> {
    pairs.iter().zip(&sample.columns).map(|(pair, column)| Role::of(pair.old, column)).collect()
}

/// For an old version that is only a profile: the new one's rows after `last_old_period`, beside its own earlier
/// rows. `period` is a place among the pairs, and there is one result for each pair.
pub(in crate::execution) fn survey_added(
    dataset: &Dataset,
    pairing: &Pairing<'_>,
    period: usize,
    last_old_period: i64,
    added_rows: u64,
) -> Result<Vec<AddedValues>> {
    let most_rows = sample_rows(pairing.pairs.iter().map(|pair| pair.new));
    let earlier_rows = pairing.pairs[period].new.rows.saturating_sub(added_rows);
    let rates = [earlier_rows, added_rows].map(|rows| SampleRate::to_get(most_rows, rows));
    let sample = split_at_period(dataset, pairing, period, last_old_period, rates)?;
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
