//! Runs the statements of a row comparison in order.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;

use super::fetch::{self, RowFetcher, count_segments};
use super::pairs::{KeyCounts, Pairs, both_sides};
use super::survey;
use super::tally::{self, Rates, Tally};
use crate::error::Result;
use crate::execution::cluster_run::{ClusterRun, Step, has_changed};
use crate::execution::rows::access::{Matched, RowAccess, Segments};
use crate::execution::rows::compared::{Compared, DifferingRows};
use crate::execution::rows::draw::Survey;
use crate::execution::rows::layout::{Field, RecordLayout};
use crate::execution::rows::sample::{AlignedSample, SampleLimits, SampleRate};
use crate::execution::rows::segment::{Condition, find_segments};
use crate::execution::rows::window::{RecentRows, window_note};
use crate::execution::rows::{RowDiff, RowFilter, RowKind, RowOptions, Summary};
use crate::model::thresholds::SEGMENT_SAMPLE_ROWS;
use crate::model::value::Cell;
use crate::model::{Note, Pairing, Side, is_named_like_an_id};
use crate::source::{Cluster, ClusterCell, ClusterTable, Dataset, sql};

const SUBJECT: &str = "both tables";

pub(in crate::execution) struct ClusterMatcher<'a> {
    datasets: [&'a Dataset; 2],
    tables: [&'a ClusterTable; 2],
    cluster: &'a Cluster,
}

impl<'a> ClusterMatcher<'a> {
    /// `None` unless one statement can read both.
    pub fn of(datasets: [&'a Dataset; 2]) -> Option<Self> {
        let tables = [datasets[0].in_cluster()?, datasets[1].in_cluster()?];
        Some(Self { datasets, tables, cluster: tables[0].shared_with(tables[1])? })
    }

    /// The datasets without their rows. These are what its methods are to be given.
    pub fn outlines(&self) -> Result<[Dataset; 2]> {
        Ok([self.datasets[0].first_rows(self.tables[0], 0)?, self.datasets[1].first_rows(self.tables[1], 0)?])
    }

    fn run(&self) -> ClusterRun<'_> {
        ClusterRun { cluster: self.cluster, subject: SUBJECT, progress: self.datasets[0].progress() }
    }

    /// With a `?` for each constant that an earlier statement gives.
    pub fn explain(&self, datasets: [&Dataset; 2], pairing: &Pairing<'_>, options: &RowOptions) -> Result<Vec<Step>> {
        let most_rows = self.sample_limits().rows_of(pairing.pairs.iter().map(|pair| pair.new));
        let mut steps = Vec::new();
        let mut options = options.clone();
        if options.key.is_empty() {
            let layout = RecordLayout::new(&options, pairing, datasets)?;
            let guess = layout.key().iter().position(|field| is_named_like_an_id(&field.name));
            let purpose = "Draw the samples that a key is inferred from. That key takes the place of the guess that is shown below";
            steps.push(Step::new(purpose, survey::statement(&layout, self.tables, guess.as_slice(), "?", most_rows)?));
            options.key.extend(guess.map(|place| layout.fields[place].name.clone()));
        }
        let layout = RecordLayout::new(&options, pairing, datasets)?;
        if let Some(cursor) = &layout.cursor {
            steps.push(Step::new("Find the greatest cursor", self.greatest_cursor(cursor)?));
        }
        let pairs = Pairs::new(&layout, self.tables, Some("?"))?;
        let unknown_rates = Rates { old: "?".into(), added: "?".into(), differing: ["?"; 3].map(String::from) };
        steps.extend([
            Step::new("Match the rows by their hashes, and count them", pairs.count_keys()),
            Step::new(
                "Pair the rows that differ, and return their counts, some examples and a sample",
                tally::statement(&pairs, &unknown_rates, &options),
            ),
            Step::new(
                "Return the differing rows, only if they are browsed or exported",
                fetch::statement(&pairs, None),
            ),
        ]);
        Ok(steps)
    }

    /// Infinity is left out, since nothing is near it.
    fn greatest_cursor(&self, cursor: &Field) -> Result<String> {
        let infinity = sql::text(&ClusterCell::encode(Cell::Float(f64::INFINITY)));
        let both_sides = both_sides(std::slice::from_ref(cursor), self.tables)?;
        Ok(format!("{both_sides}\nSELECT coalesce(max(cells[1]), '0') FROM both_sides WHERE cells[1] <> {infinity}"))
    }
}

impl RowAccess for ClusterMatcher<'_> {
    fn sample_limits(&self) -> SampleLimits {
        SampleLimits::CLUSTER
    }

    fn survey(
        &self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
        most_rows: u64,
    ) -> Result<Survey> {
        survey::survey(&self.run(), self.tables, &RecordLayout::new(options, pairing, datasets)?, pairing, most_rows)
    }

    fn hashed_key(&self) -> Option<Vec<String>> {
        None
    }

    fn match_rows(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<Box<dyn Matched>> {
        let layout = RecordLayout::new(options, pairing, datasets)?;
        let (mut window, mut greatest) = (None, None);
        if let Some(cursor) = &layout.cursor {
            let found = self.run().rows::<(ClusterCell,)>("Finding the window in", &self.greatest_cursor(cursor)?)?;
            let (cell,) = found.first().ok_or_else(has_changed)?;
            window = Some(RecentRows::up_to(cursor, cell.as_cell()));
            greatest = Some(sql::text(&ClusterCell::encode(cell.as_cell())));
        }
        let pairs = Pairs::new(&layout, self.tables, greatest.as_deref())?;
        let counts: KeyCounts = self.run().rows("Matching", &pairs.count_keys())?.pop().ok_or_else(has_changed)?;
        if window.is_none() && !pairing.pairs.is_empty() && [counts.old_rows, counts.new_rows] != pairing.row_counts() {
            return Err(has_changed());
        }
        let window_note = window_note(options, window.as_ref());
        Ok(Box::new(Counted { cluster: self.cluster.clone(), layout, pairs, counts, window_note }))
    }
}

struct Counted {
    cluster: Cluster,
    layout: RecordLayout,
    pairs: Pairs,
    counts: KeyCounts,
    window_note: Option<Note>,
}

impl Matched for Counted {
    fn identical_share(&self) -> f64 {
        self.counts.identical as f64 / self.counts.old_rows.max(1) as f64
    }

    fn repeats(&self) -> [u64; 2] {
        let KeyCounts { old_rows, new_rows, old_keys, new_keys, .. } = self.counts;
        [old_rows.saturating_sub(old_keys), new_rows.saturating_sub(new_keys)]
    }

    fn compare(self: Box<Self>, datasets: [&Dataset; 2], options: &RowOptions, most_rows: u64) -> Result<RowDiff> {
        Ok(self.compare_and_sample(datasets, options, most_rows, Segments::Sought)?.0)
    }

    fn compare_and_sample(
        self: Box<Self>,
        datasets: [&Dataset; 2],
        options: &RowOptions,
        most_rows: u64,
        segments: Segments,
    ) -> Result<(RowDiff, AlignedSample)> {
        let repeats = if self.layout.is_keyed { self.repeats() } else { [0, 0] };
        let Self { cluster, layout, pairs, counts, window_note } = *self;
        let run = ClusterRun { cluster: &cluster, subject: SUBJECT, progress: datasets[0].progress() };
        let [removed, added] = [counts.old_rows, counts.new_rows].map(|rows| rows.saturating_sub(counts.kept));
        let rates = [counts.old_rows, added].map(|rows| SampleRate::to_get(most_rows, rows));
        let segment_rows = if segments == Segments::Sought { most_rows.min(SEGMENT_SAMPLE_ROWS) } else { 0 };
        let at_most_changed = counts.kept.saturating_sub(counts.identical);
        let as_sql = |rate: SampleRate| sql::double(rate.share());
        let differing = [at_most_changed, removed, added].map(|rows| as_sql(SampleRate::to_get(segment_rows, rows)));
        let statement =
            tally::statement(&pairs, &Rates { old: as_sql(rates[0]), added: as_sql(rates[1]), differing }, options);

        let mut tally = Tally::new(&layout, most_rows);
        run.visit("Comparing", &statement, |facts| {
            tally.add(facts);
            Ok(())
        })?;
        let examples = tally.finish(options)?;
        let Tally { merged, sample, segments: segment_sample, .. } = tally;
        if [RowKind::Removed, RowKind::Added].map(|kind| merged.totals.of(RowFilter::Kind(kind))) != [removed, added] {
            return Err(has_changed());
        }

        let count = |kind, conditions: &[Condition<'_>]| count_segments(&run, &pairs, kind, conditions);
        let segments = match segments {
            Segments::Sought => {
                find_segments(&layout, &merged.totals, &segment_sample, &sample.unchanged, counts.kept, &count)?
            }
            Segments::Skipped => Vec::new(),
        };
        let summary =
            Summary::new(&layout, &merged, &examples, [counts.old_rows, counts.new_rows], repeats, segments, options)?;
        let sample = sample.into_sample(&layout.fields[..layout.compared_end], Side::BOTH, rates[0], rates[1]);

        let differing_rows = merged.totals.of(RowFilter::All);
        // A fetch that panics stores nothing, so a report may still be used after one.
        let fetcher = AssertUnwindSafe(RowFetcher {
            cluster,
            pairs,
            layout: layout.clone(),
            spill: options.spill,
            differing_rows,
            all: Mutex::default(),
        });
        let rows = DifferingRows::InCluster(Box::new(move |most, progress| fetcher.fetch(most, progress)));
        Ok((RowDiff::new(Compared { layout, merged, rows, summary, window_note }), sample))
    }
}
