//! Draws samples: from a dataset in a pass of its own, or from what a row comparison has fetched.

use xxhash_rust::xxh3::xxh3_64;

use super::fetch::for_each_record;
use super::layout::{Field, RecordLayout};
use super::record::{Cells, prefix};
use super::sample::{AlignedSample, Sample, SampleRate};
use super::store::Store;
use super::{RowFilter, RowKind, RowOptions};
use crate::error::Result;
use crate::model::{Pairing, Side, period_ordinal};
use crate::source::{Batch, Dataset, Halt, Scan};

pub(super) type Record = Vec<u8>;

/// Samples of both versions, from before their rows are aligned.
pub(in crate::execution) struct Survey {
    pub old: Sample,
    pub new: Sample,
    /// The columns before this one are the key, if one was named.
    pub key_end: usize,
    /// The columns before this one are compared. The rest are excluded, or in one version only.
    pub compared_end: usize,
    /// The chance that an old row's partner is in the new sample.
    pub new_rate: SampleRate,
    /// The columns by whose values the rows were drawn. Only a key that has them all shows its repeats. Empty where
    /// each row was drawn on its own.
    pub anchors: Vec<usize>,
}

/// The key that `options` names comes first among the columns.
pub(super) fn survey(
    datasets: [&Dataset; 2],
    pairing: &Pairing<'_>,
    options: &RowOptions,
    rates: [SampleRate; 2],
) -> Result<Survey> {
    let layout = RecordLayout::new(options, pairing, datasets)?;
    let draw_side = |side: Side| -> Result<Sample> {
        let rate = rates[side as usize];
        let choose = |batch: &mut Batch<'_>| {
            Ok((0..batch.rows()).filter(|row| rate.takes_row(side, batch.index(), *row)).collect())
        };
        let records = draw(datasets[side as usize], &layout.fields, side, choose)?;
        Ok(sample_of(records, &layout.fields, side))
    };
    Ok(Survey {
        old: draw_side(Side::Old)?,
        new: draw_side(Side::New)?,
        key_end: layout.key_end,
        compared_end: layout.compared_end,
        new_rate: rates[1],
        anchors: Vec::new(),
    })
}

/// Splits one version in two at a period, as if its earlier rows were the old version and the later ones appended.
/// `period` is a place among the pairs, and `rates` are for the earlier and the later rows.
pub(in crate::execution) fn split_at_period(
    dataset: &Dataset,
    pairing: &Pairing<'_>,
    period: usize,
    last_old_period: i64,
    [old_rate, added_rate]: [SampleRate; 2],
) -> Result<AlignedSample> {
    let fields: Vec<Field> = pairing.pairs.iter().map(|pair| Field::of_new_side(pair, dataset)).collect();
    let choose = |batch: &mut Batch<'_>| {
        let periods = batch.read(pairing.pairs[period].new_view)?;
        let is_taken = |row: &usize| {
            let is_added = period_ordinal(periods.cell(*row)) > Some(last_old_period);
            if is_added { added_rate } else { old_rate }.takes_row(Side::New, batch.index(), *row)
        };
        Ok((0..periods.rows).filter(is_taken).collect())
    };
    let records = draw(dataset, &fields, Side::New, choose)?;
    Ok(split_records(records, &fields, period, last_old_period, [old_rate, added_rate]))
}

/// The same, of records that have been drawn.
pub(super) fn split_records(
    records: Vec<Record>,
    fields: &[Field],
    period: usize,
    last_old_period: i64,
    [old_rate, added_rate]: [SampleRate; 2],
) -> AlignedSample {
    let mut rows = AlignedRecords::default();
    for record in records {
        let cell = Cells(&record).nth(period);
        if cell.and_then(|cell| period_ordinal(cell.cell())) > Some(last_old_period) {
            rows.added.push(record);
        } else {
            rows.unchanged.push(record);
        }
    }
    rows.into_sample(fields, [Side::New, Side::New], old_rate, added_rate)
}

fn draw(
    dataset: &Dataset,
    fields: &[Field],
    side: Side,
    choose: impl Fn(&mut Batch<'_>) -> Scan<Vec<usize>> + Sync,
) -> Result<Vec<Record>> {
    dataset.progress().begin("Sampling", dataset.name());
    let gather = |records: &mut Vec<Record>, batch: &mut Batch<'_>| {
        let rows = choose(batch)?;
        for_each_record(batch, fields, side, &rows, |_, record| {
            records.push(record.to_vec());
            Ok(())
        })
    };
    Ok(dataset.scan(Vec::new, gather).map_err(Halt::into_error)?.concat())
}

pub(super) fn sample_of(mut records: Vec<Record>, fields: &[Field], side: Side) -> Sample {
    records.sort_by_cached_key(|record| xxh3_64(record));
    Sample::new(fields, side, &records.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// `unchanged` was drawn at `old_rate` while the differing rows were fetched. No part has much over `most_rows`.
pub(super) fn from_comparison(
    layout: &RecordLayout,
    store: &Store,
    unchanged: Vec<Record>,
    old_rate: SampleRate,
    most_rows: u64,
) -> Result<AlignedSample> {
    let added_rate = SampleRate::to_get(most_rows, store.count(RowFilter::Kind(RowKind::Added)));
    let has_sheet_rows = Side::BOTH.into_iter().any(|side| layout.is_of_sheet(side));
    let mut rows = AlignedRecords { unchanged, ..AlignedRecords::default() };
    store.visit(RowFilter::All, 0..u64::MAX, |entry| {
        // Where a row stands in its worksheet has no say in whether it is drawn.
        let [old, new] =
            entry.records.map(|record| if has_sheet_rows { prefix(record, layout.fields.len()) } else { record });
        match entry.kind {
            RowKind::Changed if old_rate.takes(xxh3_64(old)) => rows.changed.push((old.to_vec(), new.to_vec())),
            RowKind::Removed if old_rate.takes(xxh3_64(old)) => rows.removed.push(old.to_vec()),
            RowKind::Added if added_rate.takes(xxh3_64(new)) => rows.added.push(new.to_vec()),
            _ => {}
        }
        Ok(())
    })?;
    Ok(rows.into_sample(&layout.fields[..layout.compared_end], Side::BOTH, old_rate, added_rate))
}

#[derive(Default)]
pub(super) struct AlignedRecords {
    pub unchanged: Vec<Record>,
    pub changed: Vec<(Record, Record)>,
    pub removed: Vec<Record>,
    pub added: Vec<Record>,
}

impl AlignedRecords {
    pub fn into_sample(
        self,
        fields: &[Field],
        sides: [Side; 2],
        old_rate: SampleRate,
        added_rate: SampleRate,
    ) -> AlignedSample {
        let mut rows: Vec<[Option<&[u8]>; 2]> = Vec::new();
        rows.extend(self.unchanged.iter().map(|record| [Some(&record[..]); 2]));
        rows.extend(self.changed.iter().map(|(old, new)| [Some(&old[..]), Some(&new[..])]));
        rows.extend(self.removed.iter().map(|old| [Some(&old[..]), None]));
        rows.extend(self.added.iter().map(|new| [None, Some(&new[..])]));
        rows.sort_by_cached_key(|[old, new]| xxh3_64(old.or(*new).unwrap_or_default()));

        let (mut old_records, mut new_records) = (Vec::new(), Vec::new());
        let (mut kept, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for [old, new] in rows {
            match (old, new) {
                (Some(_), Some(_)) => kept.push((old_records.len(), new_records.len())),
                (Some(_), None) => removed.push(old_records.len()),
                (None, _) => added.push(new_records.len()),
            }
            old_records.extend(old);
            new_records.extend(new);
        }
        let (old, new) =
            rayon::join(|| Sample::new(fields, sides[0], &old_records), || Sample::new(fields, sides[1], &new_records));
        AlignedSample { old, new, kept, removed, added, old_rate, added_rate }
    }
}
