//! How often nulls, placeholders and unknown text occur in the added rows, and how often they did before.

use hashbrown::{HashMap, HashSet};

use super::batch::{AddedBatch, BATCH_SLICES};
use crate::execution::alignment::statistics::{commonest, count_values};
use crate::execution::profiler::Shape;
use crate::execution::rows::{Datum, SampleColumn};
use crate::model::thresholds::{
    FAR_OUT_FACTOR, LARGE_LOT, MANY_ROWS, MAX_CODES, MIN_ODD_ROWS, RARE_SHARE, WHOLE_BATCH_SHARE,
};
use crate::model::value::Family;
use crate::model::{
    Mode, ModeKind, Rate, Unknown, fold_label, is_placeholder_number, is_placeholder_text, is_placeholder_time,
};
use crate::text::quoted;

pub(super) struct ColumnRates<'a> {
    batch: &'a AddedBatch<'a>,
    column: usize,
    old: &'a SampleColumn,
    new: &'a SampleColumn,
    old_counts: HashMap<u64, u64>,
}

impl<'a> ColumnRates<'a> {
    pub fn new(batch: &'a AddedBatch<'a>, column: usize) -> Self {
        let (old, new) = (&batch.sample.old.columns[column], &batch.sample.new.columns[column]);
        Self { batch, column, old, new, old_counts: count_values(old.values.iter().copied()) }
    }

    fn added(&self) -> impl Iterator<Item = Datum> + Clone {
        self.batch.rows.iter().map(|row| self.new.values[*row])
    }

    /// Of the values that pass `test`, which is given the column that each is from.
    fn rate(&self, test: impl Fn(&SampleColumn, Datum) -> bool) -> Rate {
        let passes_in_old = |row: &usize| test(self.old, self.old.values[*row]);
        // A series that was that way already goes on as it was.
        let mut rows = self.batch.rows.clone();
        if let Some(series) = self.batch.series() {
            let mut latest_row = vec![0; series.old_count];
            for row in &self.batch.history {
                latest_row[series.of_old_row[*row]] = *row;
            }
            rows.retain(|row| !passes_in_old(&latest_row[series.of_new_row[*row]]));
        }
        let mut rate = Rate {
            rows: rows.iter().filter(|row| test(self.new, self.new.values[**row])).count() as u64,
            of: rows.len() as u64,
            usual: 1.0,
            worst: 1.0,
        };
        if rate.rows == 0 {
            return rate;
        }
        let (mut seen, mut looked_at) = (0, 0);
        rate.worst = 0.0;
        for stretch in self.batch.recent_stretches() {
            let count = stretch.iter().filter(|row| passes_in_old(row)).count();
            rate.worst = rate.worst.max(count as f64 / stretch.len() as f64);
            seen += count;
            looked_at += stretch.len();
        }
        // Laplace's rule of succession.
        rate.usual = (seen + 1) as f64 / (looked_at + 2) as f64;
        let history: Vec<bool> = self.batch.history.iter().map(passes_in_old).collect();
        if self.batch.timeline.is_some() {
            rate.worst = rate.worst.max(worst_relapse(&history, self.batch.in_old_rows(self.batch.rows.len())));
        } else {
            // New entries, new series and backfills come in lots that share their habits. So the old rows that
            // have this one may have been a single lot, unless they are rare and this lot is large.
            let count = history.iter().filter(|passes| **passes).count();
            let is_rare = count as f64 <= RARE_SHARE * history.len() as f64;
            if !is_rare || self.batch.rows.len() < LARGE_LOT {
                let lot = self.batch.in_old_rows(self.batch.rows.len()).min(history.len());
                rate.worst = rate.worst.max((count as f64 / lot as f64).min(1.0));
            }
        }
        rate
    }

    pub fn nulls(&self) -> Rate {
        self.rate(|_, value| value.is_null())
    }

    pub fn mode(&self) -> Option<Mode> {
        let range = self.old_range();
        let sentinels =
            self.added().filter(|value| !self.old_counts.contains_key(&value.hash) && self.is_sentinel(*value, range));
        let (value, kind) = match commonest(sentinels) {
            Some((value, _)) => (value, ModeKind::Sentinel),
            None => {
                let (value, _) = commonest(self.added())?;
                let is_zero = value.number == 0.0 && self.new.family() == Family::Number;
                (value, if is_zero { ModeKind::Zero } else { ModeKind::Other })
            }
        };
        let mut rate = self.rate(|_, other| other.hash == value.hash);
        if kind == ModeKind::Other {
            // Rows that were loaded together share their source, batch or day, and so did earlier ones.
            for stretch in
                self.batch.recent_stretches().into_iter().filter(|stretch| stretch.len() >= MIN_ODD_ROWS as usize)
            {
                let (_, count) = commonest(stretch.iter().map(|row| self.old.values[*row])).unwrap_or((value, 0));
                rate.worst = rate.worst.max(count as f64 / stretch.len() as f64);
            }
            // One series may well stand still for a while, and new entries may share an origin.
            let is_one_series = self.batch.series().is_some_and(|series| series.old_count == 1);
            if self.batch.timeline.is_none() || (is_one_series && rate.rows < MANY_ROWS) {
                return None;
            }
        }
        let spelled = self.new.text(value).map_or_else(|| self.new.spell(value), quoted);
        Some(Mode { value: spelled, kind, rate })
    }

    fn old_range(&self) -> (f64, f64) {
        let numbers = self.old.values.iter().map(|value| value.number).filter(|number| number.is_finite());
        numbers.fold((f64::MAX, f64::MIN), |(least, most), number| (least.min(number), most.max(number)))
    }

    fn is_sentinel(&self, value: Datum, (least, most): (f64, f64)) -> bool {
        let number = value.number;
        match self.new.family() {
            Family::Text => self.new.text(value).is_some_and(is_placeholder_text),
            Family::Time => is_placeholder_time(number) && !(least..=most).contains(&number),
            // A count may well grow to 99, or a balance fall to -1.
            Family::Number => {
                number.is_infinite()
                    || (is_placeholder_number(number) && (number < least - 1.0 || number > 2.0 * most.abs()))
            }
            _ => false,
        }
    }

    /// Numbers that are many times as large as any old one.
    pub fn far_out(&self) -> Option<Rate> {
        let (least, most) = self.old_range();
        let limit = FAR_OUT_FACTOR * least.abs().max(most.abs());
        if limit > 0.0 { Some(self.rate(|_, value| value.number.abs() > limit)) } else { None }
    }

    /// Only for a few labels or codes. New labels are a matter of their own.
    pub fn label_rise(&self) -> f64 {
        if self.old_counts.len() > MAX_CODES || self.batch.timeline.is_none() {
            return 0.0;
        }
        let length = self.batch.in_old_rows(self.batch.rows.len()).min(self.batch.history.len().div_ceil(BATCH_SLICES));
        let mut worst = HashMap::<u64, f64>::new();
        for stretch in self.batch.history.rchunks_exact(length.max(1)) {
            for (label, count) in count_values(stretch.iter().map(|row| self.old.values[*row])) {
                let share = worst.entry(label).or_default();
                *share = share.max(count as f64 / stretch.len() as f64);
            }
        }
        let added = count_values(self.added().filter(|value| !value.is_null()));
        let rise =
            |(label, count): (&u64, &u64)| Some(*count as f64 / self.batch.rows.len() as f64 - worst.get(label)?);
        added.iter().filter_map(rise).fold(0.0, f64::max)
    }

    fn has_labels(&self) -> bool {
        self.old_counts.len() * 2 <= self.old.values.len()
    }

    /// Sums up the added values among `hashes`. `old_for` gives what the old version had in place of one.
    fn unknown(&self, rate: Rate, hashes: &HashSet<u64>, old_for: impl Fn(&str) -> Option<String>) -> Option<Unknown> {
        let values = self.added().filter(|value| hashes.contains(&value.hash));
        let new = self.new.spell(commonest(values.clone())?.0);
        Some(Unknown { rate, distinct: count_values(values).len() as u64, old: old_for(&new)?, new })
    }

    fn new_texts(&self) -> impl Iterator<Item = (u64, &'a str)> {
        self.new.texts().filter(|(hash, _)| !self.old_counts.contains_key(hash))
    }

    fn commonest_old_text(&self) -> Option<&'a str> {
        self.old.text(commonest(self.old.values.iter().copied())?.0)
    }

    pub fn unknown_labels(&self) -> Option<Unknown> {
        let hashes: HashSet<u64> = self.new_texts().map(|(hash, _)| hash).collect();
        if !self.has_labels() || hashes.is_empty() {
            return None;
        }
        let mut rate = self.rate(|_, value| hashes.contains(&value.hash));
        // The yardstick is how many labels were new in each earlier stretch, right back to the start.
        let length = self.batch.in_old_rows(self.batch.rows.len());
        let mut known = HashSet::new();
        let mut stretches = 0;
        for stretch in self.batch.history.chunks(length) {
            let labels = stretch.iter().map(|row| self.old.values[*row].hash);
            if !known.is_empty() {
                let unknown = labels.clone().filter(|hash| !known.contains(hash)).count();
                rate.worst = rate.worst.max(unknown as f64 / stretch.len() as f64);
            }
            known.extend(labels);
            stretches += 1;
        }
        if stretches < 3 || self.batch.timeline.is_none() {
            return None;
        }
        self.unknown(rate, &hashes, |_| self.commonest_old_text().map(String::from))
    }

    pub fn respelled(&self) -> Option<Unknown> {
        if !self.has_labels() {
            return None;
        }
        let mut old_spellings = HashMap::<String, &str>::new();
        for (_, text) in self.old.texts() {
            let spelling = old_spellings.entry(fold_label(text)).or_insert(text);
            *spelling = text.min(spelling);
        }
        old_spellings.remove("");
        let hashes: HashSet<u64> = self
            .new_texts()
            .filter(|(_, text)| old_spellings.contains_key(&fold_label(text)))
            .map(|(hash, _)| hash)
            .collect();
        // A respelled label of the key makes its series look new, so every added row counts here.
        let added = self.batch.sample.added.iter().map(|row| self.new.values[*row]);
        let values = added.clone().filter(|value| hashes.contains(&value.hash));
        let new = self.new.spell(commonest(values.clone())?.0);
        let usual = 1.0 / (self.old.values.len() + 2) as f64;
        let rate = Rate { rows: values.clone().count() as u64, of: added.count() as u64, usual, worst: 0.0 };
        let old = (*old_spellings.get(&fold_label(&new))?).to_owned();
        Some(Unknown { rate, distinct: count_values(values).len() as u64, new, old })
    }

    pub fn odd_shapes(&self) -> Option<Unknown> {
        let shape = |text: &str| Shape::of(text.trim().as_bytes());
        let mut old_shapes = HashMap::<Shape, u64>::new();
        for (hash, text) in self.old.texts() {
            *old_shapes.entry(shape(text)).or_default() += self.old_counts[&hash];
        }
        let is_odd = |text: &str| {
            (old_shapes.get(&shape(text)).copied().unwrap_or(0) as f64) < RARE_SHARE * self.old.values.len() as f64
        };
        let hashes: HashSet<u64> = self.new_texts().filter(|(_, text)| is_odd(text)).map(|(hash, _)| hash).collect();
        if hashes.is_empty() {
            return None;
        }
        let rate = self.rate(|column, value| column.text(value).is_some_and(is_odd));
        let (usual_count, usual_shape) = old_shapes.iter().map(|(shape, count)| (*count, shape.pattern())).max()?;
        // Where entries have many shapes, a new lot may well bring its own.
        let is_uniform = usual_count as f64 >= WHOLE_BATCH_SHARE * old_shapes.values().sum::<u64>() as f64;
        if self.batch.timeline.is_none() && !is_uniform && self.batch.rows.len() < LARGE_LOT {
            return None;
        }
        let odd = self.unknown(rate, &hashes, |_| Some(usual_shape.clone()))?;
        Some(Unknown { new: shape(&odd.new).pattern(), ..odd })
    }

    /// A column that had most of the added values, which this one never had.
    pub fn labels_of_another_column(&self) -> Option<String> {
        let strangers: Vec<Datum> =
            self.added().filter(|value| !value.is_null() && !self.old_counts.contains_key(&value.hash)).collect();
        let is_most = |count: usize| count * 10 >= self.batch.rows.len() * 9;
        if !is_most(strangers.len()) {
            return None;
        }
        let mut others = self.batch.sample.old.columns.iter().enumerate().filter(|(other, _)| *other != self.column);
        let (_, owner) = others
            .find(|(_, other)| is_most(strangers.iter().filter(|value| other.text(**value).is_some()).count()))?;
        Some(owner.name.clone())
    }
}

/// The greatest share of `true` in any stretch of this length, from the first stretch on that has few.
/// So a holiday with no figures counts, and the years before a column was first filled do not.
fn worst_relapse(history: &[bool], length: usize) -> f64 {
    let mut count = 0;
    let mut has_begun = false;
    let mut worst = 0;
    for (end, is_set) in history.iter().enumerate() {
        count += usize::from(*is_set);
        if end >= length {
            count -= usize::from(history[end - length]);
        }
        has_begun |= end + 1 >= length && count as f64 <= RARE_SHARE * length as f64;
        if has_begun {
            worst = worst.max(count);
        }
    }
    worst as f64 / length as f64
}
