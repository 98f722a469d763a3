//! Runs the statements of a profile in order, and puts it together.

use super::values::{self, Counted, Question, Totals};
use super::viewed::{Viewed, cells_of};
use super::{periods, ranks, summary, untyped};
use crate::error::Result;
use crate::execution::cluster_run::{ClusterRun, Step, has_changed};
use crate::execution::profiler::digest::Digests;
use crate::execution::profiler::text::is_category;
use crate::model::value::{Family, NULL_WORDS};
use crate::model::{
    ColumnProfile, Detail, Digest, Fingerprint, MOST_CATEGORIES, NULL_LOOKALIKES, Profile, ReadNote, Scheme,
};
use crate::source::{ClusterCell, ClusterTable, Dataset};

pub(crate) struct ClusterProfiler {
    pub is_approximate: bool,
    /// With digests, the profile may meet one that was made elsewhere.
    pub digests: Digests,
}

/// A view, and what the cluster counted of it.
type Known = (Viewed, Counted);

impl ClusterProfiler {
    /// `table` is the dataset's.
    pub fn profile(&self, dataset: &Dataset, table: &ClusterTable) -> Result<Profile> {
        let run = ClusterRun::on(table, dataset);
        let stated = Viewed::stated(table);
        let stated_cells = cells_of(&stated);
        let mut known = self.count(&run, dataset, table, stated)?;
        let (rows, row_fingerprint) = match known.first() {
            Some((_, counted)) => (counted.totals.rows, counted.totals.row_hashes.unwrap_or_default().0),
            None => (0, 0),
        };

        let is_text =
            |(viewed, _): &&Known| viewed.profile.family() == Family::Text && !viewed.profile.logical.is_json();
        let untyped = known
            .iter()
            .filter(is_text)
            .filter_map(|(viewed, counted)| untyped::view_of(viewed, counted, dataset, table));
        let untyped = self.count(&run, dataset, table, untyped.collect())?;
        let dressed = known.iter().filter(is_text).filter(|(_, counted)| untyped::may_be_dressed(counted));
        let dressed: Vec<usize> = dressed.map(|(viewed, _)| viewed.view.column).collect();
        if untyped.iter().any(|(viewed, _)| viewed.profile.rows != rows) {
            return Err(has_changed());
        }
        // What only looks like a date, such as 2025-13-45, has stayed text.
        known.extend(
            untyped
                .into_iter()
                .filter(|(viewed, counted)| viewed.profile.family() == Family::Text || counted.kinds.is_empty()),
        );
        known.sort_by_key(|(viewed, _)| (viewed.view.column, viewed.view.untyped));

        if !self.is_approximate {
            let many = known
                .iter_mut()
                .filter(|(viewed, counted)| viewed.profile.family() != Family::Text && !counted.is_complete());
            let mut many: Vec<_> = many.map(|(viewed, counted)| (viewed, &*counted)).collect();
            for columns in many.chunks_mut(ranks::COLUMNS_AT_ONCE) {
                ranks::rank(&run, table.rows()?, columns)?;
            }
        }
        let digests = self.gather_digests(&run, table, &stated_cells, &known)?;
        if digests.iter().flatten().any(|digest| !digest.is_sound(rows, row_fingerprint)) {
            return Err(has_changed());
        }

        let mut columns: Vec<ColumnProfile> = Vec::new();
        for (Viewed { view, profile, .. }, _) in known {
            match columns.last_mut() {
                Some(stated) if view.untyped => stated.untyped = Some(Box::new(profile)),
                _ => columns.push(profile),
            }
        }
        untyped::type_the_dressed(&mut columns, &dressed, dataset, table)?;

        let mut detail = Detail {
            format: dataset.format(),
            edition: dataset.edition(),
            row_fingerprint: Some(Fingerprint(row_fingerprint)),
            row_scheme: Scheme::Cluster,
            digests,
            ..Detail::default()
        };
        if self.is_approximate {
            detail.notes.add(&ReadNote::Approximate);
        }
        let engine = if self.is_approximate { "trino-sketch" } else { "trino" }.into();
        Ok(Profile {
            source: dataset.name().into(),
            engine,
            data_version: None,
            rows,
            columns,
            detail,
            is_stored: false,
        })
    }

    /// The statements that [`Self::profile`] would run.
    pub fn explain(&self, dataset: &Dataset, table: &ClusterTable) -> Result<Vec<Step>> {
        let (name, rows) = (dataset.name(), table.rows()?);
        let stated = Viewed::stated(table);
        let cells = cells_of(&stated);
        let purpose =
            format!("Count the values of {name}. It runs again for any text that spells numbers, dates or nulls");
        let mut steps = vec![Step::new(purpose, self.counting(dataset, &cells, rows))];
        steps.push(Step::new(
            "List the commonest values, of the columns that have few or that repeat",
            values::commonest(&cells, rows),
        ));
        let of_family = |families: &[Family]| -> Vec<&Viewed> {
            stated.iter().filter(|viewed| families.contains(&viewed.profile.family())).collect()
        };
        for numbers in
            of_family(&[Family::Number, Family::Time]).chunks(ranks::COLUMNS_AT_ONCE).filter(|_| !self.is_approximate)
        {
            let [count, find] = ranks::explain(&cells_of(numbers.iter().copied()), rows);
            steps.push(Step::new(
                format!("Count the numbers of {name} between estimated quantiles, where they are many"),
                count,
            ));
            steps.push(Step::new("Sort each of those parts, and keep the values at the wanted ranks", find));
        }
        if self.digests == Digests::Gather {
            let statement = periods::statement(&cells_of(of_family(&[Family::Time])), &cells, rows);
            steps
                .push(Step::new(format!("Fingerprint {name} by the columns that turn out to hold periods"), statement));
        }
        Ok(steps)
    }

    fn counting(&self, dataset: &Dataset, cells: &str, rows: &str) -> String {
        let usual = NULL_WORDS.into_iter().chain(NULL_LOOKALIKES).map(String::from);
        let words: Vec<String> = usual.chain(dataset.chosen_null_words().unwrap_or_default().iter().cloned()).collect();
        let needs_local_hashes = self.digests == Digests::Gather;
        Question { cells, rows, words: &words, is_approximate: self.is_approximate, needs_local_hashes }.statement()
    }

    fn count(
        &self,
        run: &ClusterRun<'_>,
        dataset: &Dataset,
        table: &ClusterTable,
        mut views: Vec<Viewed>,
    ) -> Result<Vec<Known>> {
        if views.is_empty() {
            return Ok(Vec::new());
        }
        let rows = run.rows("Profiling", &self.counting(dataset, &cells_of(&views), table.rows()?))?;
        let mut counted = Counted::gather(rows, views.len());

        let is_listed = |place: &usize| {
            let Totals { rows, nulls, distinct, .. } = counted[*place].totals;
            let are_labels = views[*place].profile.family() == Family::Text && is_category(distinct, rows - nulls);
            // An estimate may be a few too high.
            are_labels || (1..=MOST_CATEGORIES as u64 + 5).contains(&distinct)
        };
        let listed: Vec<usize> = (0..views.len()).filter(is_listed).collect();
        if !listed.is_empty() {
            let statement = values::commonest(&cells_of(listed.iter().map(|place| &views[*place])), table.rows()?);
            for (nth, cell, count) in run.rows::<(usize, ClusterCell, u64)>("Labelling", &statement)? {
                counted[*listed.get(nth.wrapping_sub(1)).ok_or_else(has_changed)?].commonest.push((cell, count));
            }
        }
        let is_miscounted =
            |counted: &Counted| counted.commonest.len() as u64 == counted.totals.distinct && !counted.is_complete();
        if !self.is_approximate && counted.iter().any(is_miscounted) {
            return Err(has_changed());
        }
        for (viewed, counted) in views.iter_mut().zip(&counted) {
            summary::fill_in(&mut viewed.profile, counted, self.is_approximate);
        }
        Ok(views.into_iter().zip(counted).collect())
    }

    fn gather_digests(
        &self,
        run: &ClusterRun<'_>,
        table: &ClusterTable,
        stated: &str,
        known: &[Known],
    ) -> Result<Option<Vec<Digest>>> {
        if self.digests == Digests::Skip {
            return Ok(None);
        }
        // Dates that are stated as text are periods in their untyped view, which comes last.
        let last_views = known.chunk_by(|(a, _), (b, _)| a.view.column == b.view.column).filter_map(<[Known]>::last);
        let views: Vec<_> = last_views.map(|(viewed, counted)| (viewed, counted)).collect();
        periods::gather(run, table.rows()?, stated, &views).map(Some)
    }
}
