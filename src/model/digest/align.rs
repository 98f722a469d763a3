//! Aligns two versions by their digests, period by period, with no row of either at hand.
//!
//! Equal fingerprints prove rows kept as they were. Equal counts only suggest that they were kept.

use super::overlap::{Overlap, overlaps};
use super::periods::Timeline;
use super::stretch::{Digest, PeriodUnit};
use crate::model::thresholds::MIN_FOUND_SHARE;
use crate::model::value::time::SECONDS_PER_DAY;
use crate::model::{AlignedColumn, Alignment, ColumnProfile, KeptColumn, Pair, Pairing, Profile, RowCounts};

/// Fewer stretches than this can have the same counts by chance, or by design in two samples.
const FEWEST_EQUAL_COUNTS: usize = 3;

#[derive(Debug, Clone)]
pub(crate) struct DigestAlignment {
    /// It has a column for each pair, and knows nothing of their values.
    pub alignment: Alignment,
    /// The period column's place among the pairs.
    pub period: usize,
    /// The `period_ordinal` of the old version's last period. Every later row is an added one.
    pub last_old_period: i64,
    /// The added rows that come after that period. It may be too low if the new version is stored.
    pub later_rows: u64,
    /// The kept rows whose fingerprints agree.
    pub proven_rows: u64,
    /// No old row is gone, and all are proven unchanged but perhaps those of the last stretch.
    pub only_grew: bool,
}

/// Aligns on the period column that shows most. `None` if the versions share none, or if too
/// little is found again and the user has not declared the kind of update.
pub(crate) fn align_digests(
    [old, new]: [&Profile; 2],
    pairing: &Pairing<'_>,
    excluded: &[String],
    is_declared: bool,
) -> Option<DigestAlignment> {
    let mut candidates = Vec::new();
    for (place, pair) in pairing.pairs.iter().enumerate() {
        if let Some(old) = old.digest_of(&pair.old.name)
            && let Some(new) = new.digest_of(&pair.new.name)
            && old.unit == new.unit
            && !excluded.iter().any(|name| pair.is_named(name))
        {
            candidates.push(Candidate::new(place, old, new));
        }
    }
    // Under a time of last edit, rows seem to go and come when they only change their period.
    if pairing.likeliest_key().is_some_and(|key| key.same_values() == Some(true)) {
        candidates.retain(|candidate| candidate.counts.removed == 0 || candidate.new.first() > candidate.old.first());
    }
    if !is_declared {
        candidates.retain(|candidate| candidate.found() as f64 >= MIN_FOUND_SHARE * old.rows as f64);
    }
    // The last of equals wins, and the first column is the likelier one.
    let best = candidates.into_iter().rev().max_by_key(Candidate::merit)?;
    let column = &old.columns[pairing.pairs[best.place].old_view.column];
    let last_old_period = best.last_old_period(column);
    // A row's hash depends on the columns' names, on how the format states their types, and on who took it.
    let are_alike = (old.detail.format, old.detail.row_scheme) == (new.detail.format, new.detail.row_scheme);
    let hashes_compare = best.proven > 0 || (pairing.has_same_names() && are_alike);
    Some(DigestAlignment {
        alignment: best.alignment(pairing, hashes_compare),
        period: best.place,
        last_old_period,
        later_rows: best.later_rows(last_old_period),
        proven_rows: best.proven,
        only_grew: best.only_grew(),
    })
}

/// The two versions as one period column divides them.
struct Candidate<'a> {
    /// The column's, among the pairs.
    place: usize,
    old: &'a Digest,
    new: &'a Digest,
    dated: Vec<Overlap>,
    undated: Overlap,
    /// At most so many rows were kept, and at least so many added and removed.
    counts: RowCounts,
    /// The kept rows whose fingerprints agree.
    proven: u64,
}

impl<'a> Candidate<'a> {
    fn new(place: usize, old: &'a Digest, new: &'a Digest) -> Self {
        let dated = overlaps(old, new);
        let undated = Overlap { old: old.undated, new: new.undated, ..Overlap::default() };
        let mut counts = RowCounts::default();
        let mut proven = 0;
        for overlap in dated.iter().chain([&undated]) {
            counts.kept += overlap.kept();
            counts.added += overlap.added();
            counts.removed += overlap.removed();
            counts.removed_copies += overlap.removed_copies();
            if overlap.is_proven() {
                proven += overlap.kept();
            }
        }
        if proven == counts.kept {
            counts.revised = Some(0);
        }
        Self { place, old, new, dated, undated, counts, proven }
    }

    /// The kept rows for which there is more evidence than that their periods still have rows.
    fn found(&self) -> u64 {
        // Two samples may have the same counts by design, so counts alone must also show an update.
        let equal_counts = self.dated.iter().filter(|overlap| overlap.has_same_counts()).count();
        let has_moved = self.counts.added + self.counts.removed > 0;
        if self.proven == 0 && (equal_counts < FEWEST_EQUAL_COUNTS || !has_moved) {
            return 0;
        }
        let mut found = if self.undated.is_proven() { self.undated.kept() } else { 0 };
        for overlap in &self.dated {
            // Counts cannot agree where an append begins or a window ends.
            let grew_at_end = overlap.contains(self.old.last()) && overlap.added() > 0;
            let shrank_at_start = overlap.contains(self.new.first()) && overlap.removed() > 0;
            if overlap.is_proven() || overlap.has_same_counts() || grew_at_end || shrank_at_start {
                found += overlap.kept();
            }
        }
        found
    }

    /// Added rows can be judged only under a column in which they follow the old ones: the week, not the season.
    fn merit(&self) -> (bool, u64, u64, u64) {
        let later = self.dated.iter().filter(|overlap| overlap.first > self.old.last());
        let is_append = self.counts.removed == 0 && later.map(Overlap::added).sum::<u64>() * 2 > self.counts.added;
        (is_append, self.proven, self.found(), self.old.totals().periods)
    }

    fn only_grew(&self) -> bool {
        let mut before_last = self.dated.iter().filter(|overlap| overlap.last < self.old.last() && overlap.kept() > 0);
        self.counts.removed == 0 && self.proven > 0 && before_last.all(Overlap::is_proven)
    }

    /// What the last old day gained is taken to have come later in it, if its rows have a time of day.
    fn later_rows(&self, last_old_period: i64) -> u64 {
        let has_time_of_day = self.old.unit == PeriodUnit::Day && last_old_period % SECONDS_PER_DAY != 0;
        let is_later = |overlap: &&Overlap| {
            overlap.first > self.old.last() || (has_time_of_day && overlap.last >= self.old.last())
        };
        self.dated.iter().filter(is_later).map(Overlap::added).sum()
    }

    fn alignment(&self, pairing: &Pairing<'_>, hashes_compare: bool) -> Alignment {
        let differs = |overlap: &Overlap| overlap.has_same_counts() && !overlap.is_proven();
        let some_differ = hashes_compare && self.dated.iter().chain([&self.undated]).any(differs);
        Alignment {
            counts: RowCounts { some_differ, ..self.counts },
            repeats: [self.old.totals().copies, self.new.totals().copies],
            added_copies: self.dated.iter().map(Overlap::added_copies).sum(),
            verified_share: self.proven as f64 / self.counts.kept.max(1) as f64,
            periods: Some(Timeline::new(self.old, self.new, &self.dated, self.counts).periods()),
            columns: pairing.pairs.iter().map(unexamined_column).collect(),
            ..Alignment::default()
        }
    }

    /// `column` is the old version's period column.
    fn last_old_period(&self, column: &ColumnProfile) -> i64 {
        if self.old.unit != PeriodUnit::Day {
            return self.old.last();
        }
        // A time's ordinal is its second. The column's range knows which one of the last day it was.
        let midnight = self.old.last() * SECONDS_PER_DAY;
        let last_day = midnight..midnight + SECONDS_PER_DAY;
        match column.untyped.as_deref().unwrap_or(column).range {
            Some((_, latest)) if last_day.contains(&(latest.floor() as i64)) => latest.floor() as i64,
            _ => last_day.end - 1,
        }
    }
}

fn unexamined_column(pair: &Pair<'_>) -> AlignedColumn {
    let name = pair.name().to_owned();
    AlignedColumn { tally: KeptColumn { name: name.clone(), ..KeptColumn::default() }, name, kept: None, added: None }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::model::value::{LogicalType, time};
    use crate::model::{PeriodSpan, Periods};
    use crate::testing::profile_of_csv;

    const NEW_YEAR_2025: i64 = 20_089;

    /// Ten rows for each of these days of 2025, which count from 0.
    fn days(days: Range<i64>) -> Vec<String> {
        let mut lines = Vec::new();
        for day in days {
            let date = time::spell(i128::from(NEW_YEAR_2025 + day) * 86_400_000_000_000, &LogicalType::Date);
            lines.extend((0..10).map(|row| format!("{date},{}", day * 10 + row)));
        }
        lines
    }

    fn data(lines: &[String]) -> Profile {
        profile_of_csv(&format!("day,n\n{}\n", lines.join("\n")))
    }

    fn stored(profile: &Profile) -> Profile {
        Profile::from_json(&profile.to_json()).unwrap()
    }

    fn align(old: &Profile, new: &Profile, is_declared: bool) -> Option<DigestAlignment> {
        align_digests([old, new], &Pairing::new(old, new, &crate::Scope::default()), &[], is_declared)
    }

    /// A stored old version against the new one as data, and then as stored.
    fn both_ways(old: &[String], new: &[String]) -> [Alignment; 2] {
        let (old, new) = (stored(&data(old)), data(new));
        [&new, &stored(&new)].map(|new| align(&old, new, false).unwrap().alignment)
    }

    fn rows(alignment: &Alignment) -> [u64; 3] {
        [alignment.counts.kept, alignment.counts.added, alignment.counts.removed]
    }

    fn periods(alignment: &Alignment) -> &Periods {
        alignment.periods.as_ref().unwrap()
    }

    fn told(span: Option<&PeriodSpan>) -> String {
        span.map(|span| format!("{span} ({})", span.periods)).unwrap_or_default()
    }

    #[test]
    fn an_appended_day_is_proven() {
        for alignment in both_ways(&days(0..300), &days(0..301)) {
            assert_eq!((rows(&alignment), alignment.counts.revised), ([3000, 10, 0], Some(0)));
            assert_eq!(told(periods(&alignment).added.as_ref()), "2025-10-28 (1)");
        }
        let aligned = align(&stored(&data(&days(0..300))), &data(&days(0..301)), false);
        assert_eq!(aligned.unwrap().last_old_period, (NEW_YEAR_2025 + 299) * SECONDS_PER_DAY);
    }

    #[test]
    fn between_two_stored_versions_a_distant_seam_is_known_by_counts() {
        let [from_data, from_stored] = both_ways(&days(0..300), &days(0..340));
        assert_eq!((from_data.counts.revised, from_stored.counts.revised), (Some(0), None));
        assert_eq!(rows(&from_stored), [3000, 400, 0]);
        assert!(from_stored.verified_share > 0.97);
        assert_eq!(told(periods(&from_stored).added.as_ref()), "2025-10-28 to 2025-12-06 (40)");
    }

    #[test]
    fn a_window_may_cut_a_stretch_in_two() {
        for alignment in both_ways(&days(0..300), &days(10..305)) {
            assert_eq!((rows(&alignment), alignment.counts.revised), ([2900, 50, 100], None));
            let periods = periods(&alignment);
            assert_eq!(told(periods.dropped.as_ref()), "2025-01-01 to 2025-01-10 (10)");
            assert!(periods.gap.is_none() && periods.lost.is_none() && alignment.verified_share > 0.97);
        }
    }

    #[test]
    fn a_last_period_may_fill_up() {
        for alignment in both_ways(&days(0..300)[..2996], &days(0..301)) {
            assert_eq!((rows(&alignment), alignment.added_copies), ([2996, 14, 0], 0));
            assert_eq!(told(periods(&alignment).added.as_ref()), "2025-10-27 to 2025-10-28 (2)");
        }
    }

    #[test]
    fn a_batch_that_was_loaded_twice_is_seen_whether_it_is_old_or_new() {
        for twice in [299..300, 300..301] {
            for alignment in both_ways(&days(0..300), &[days(0..301), days(twice.clone())].concat()) {
                assert_eq!((rows(&alignment), alignment.added_copies, alignment.repeats), ([3000, 20, 0], 10, [0, 10]));
            }
        }
    }

    #[test]
    fn removing_the_copies_loses_no_row() {
        for alignment in both_ways(&[days(0..300), days(299..300)].concat(), &days(0..300)) {
            assert_eq!((alignment.counts.removed, alignment.lost_rows()), (10, 0));
        }
    }

    #[test]
    fn lost_weeks_are_named_and_so_is_their_return() {
        let (whole, holed) = (days(0..300), [days(0..96), days(110..300)].concat());
        for alignment in both_ways(&whole, &holed) {
            let gap = periods(&alignment).gap.as_ref().unwrap();
            assert_eq!((told(Some(&gap.span)).as_str(), gap.rows), ("2025-04-07 to 2025-04-20 (14)", 140));
            assert!(gap.p_value < 1e-9 && periods(&alignment).dropped.is_none());
        }
        for alignment in both_ways(&holed, &whole) {
            assert_eq!((periods(&alignment).filled_periods, &periods(&alignment).added), (14, &None));
        }
    }

    #[test]
    fn a_weekend_is_not_taken_for_the_day_that_was_lost() {
        let weekdays = |lost: i64| {
            (0..700).filter(|day| day % 7 < 5 && *day != lost).flat_map(|day| days(day..day + 1)).collect::<Vec<_>>()
        };
        for alignment in both_ways(&weekdays(-1), &weekdays(100)) {
            let lost = periods(&alignment).lost.as_ref().unwrap();
            assert!(periods(&alignment).gap.is_none() && lost.periods == 1);
            assert!((lost.first.as_str()..=lost.last.as_str()).contains(&"2025-04-11"), "{lost}");
        }
    }

    #[test]
    fn lost_labels_are_named_across_the_turn_of_a_year() {
        let months = |months: Range<i64>| months.map(|n| format!("{}M{:02},{n}", 1990 + n / 12, n % 12 + 1));
        let (old, new): (Vec<_>, Vec<_>) = (months(0..400).collect(), months(0..120).chain(months(144..400)).collect());
        let [alignment, _] = both_ways(&old, &new);
        assert_eq!(told(periods(&alignment).lost.as_ref()), "2000M01 to 2001M12 (24)");
    }

    #[test]
    fn a_revised_row_leaves_its_stretch_unproven() {
        let mut new = days(0..301);
        new[1500].push('1');
        for alignment in both_ways(&days(0..300), &new) {
            assert_eq!((rows(&alignment), alignment.counts.revised), ([3000, 10, 0], None));
            assert!((0.97..1.0).contains(&alignment.verified_share));
        }
    }

    #[test]
    fn with_a_renamed_column_only_counts_are_left() {
        let new = profile_of_csv(&format!("day,N\n{}\n", days(0..301).join("\n")));
        let alignment = align(&stored(&data(&days(0..300))), &new, false).unwrap().alignment;
        assert_eq!((rows(&alignment), alignment.verified_share), ([3000, 10, 0], 0.0));
    }

    #[test]
    fn a_distant_window_aligns_only_if_it_is_declared() {
        let (old, new) = (stored(&data(&days(0..100))), data(&days(80..180)));
        assert!(align(&old, &new, false).is_none());
        assert_eq!(rows(&align(&old, &new, true).unwrap().alignment), [200, 800, 800]);
    }

    #[test]
    fn another_sample_of_the_same_days_does_not_align() {
        let thinned: Vec<_> = days(0..300).into_iter().filter(|line| !line.ends_with('3')).collect();
        assert!(align(&stored(&data(&days(0..300))), &data(&thinned), false).is_none());
    }

    #[test]
    fn stored_stretches_are_few_and_none_is_a_single_row() {
        for lines in [days(0..3000), days(0..3000).into_iter().step_by(10).collect(), days(0..1)] {
            let profile = stored(&data(&lines));
            let stretches = &profile.digest_of("day").unwrap().stretches;
            assert!(stretches.len() <= 57 && stretches.iter().all(|stretch| stretch.totals.rows >= 5));
        }
    }
}
