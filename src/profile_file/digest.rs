//! The stored shape of a digest: a list for each figure of its stretches, which takes a line each.

use serde::{Deserialize, Serialize};

use crate::model::{Digest, Fingerprint, PeriodUnit, Stretch, Totals};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredDigest {
    pub(super) column: String,
    unit: PeriodUnit,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_label: Option<String>,
    first: Vec<i64>,
    last: Vec<i64>,
    periods: Vec<u64>,
    rows: Vec<u64>,
    /// Absent if no stretch has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    copies: Option<Vec<u64>>,
    fingerprints: Vec<Fingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undated: Option<Undated>,
}

#[derive(Serialize, Deserialize)]
struct Undated {
    rows: u64,
    fingerprint: Fingerprint,
}

impl StoredDigest {
    pub fn new(digest: &Digest) -> Self {
        let totals = || digest.stretches.iter().map(|stretch| stretch.totals);
        let has_copies = totals().any(|totals| totals.copies > 0);
        let undated = Undated { rows: digest.undated.rows, fingerprint: Fingerprint(digest.undated.fingerprint) };
        Self {
            column: digest.column.clone(),
            unit: digest.unit,
            last_label: digest.last_label.clone(),
            first: digest.stretches.iter().map(|stretch| stretch.first).collect(),
            last: digest.stretches.iter().map(|stretch| stretch.last).collect(),
            periods: totals().map(|totals| totals.periods).collect(),
            rows: totals().map(|totals| totals.rows).collect(),
            copies: if has_copies { Some(totals().map(|totals| totals.copies).collect()) } else { None },
            fingerprints: totals().map(|totals| Fingerprint(totals.fingerprint)).collect(),
            undated: if undated.rows > 0 { Some(undated) } else { None },
        }
    }

    /// `None` unless its stretches are in order, and add up to the profile's rows and their fingerprint.
    pub fn load(&self, rows: u64, row_fingerprint: Option<Fingerprint>) -> Option<Digest> {
        let count = self.first.len();
        let copies = self.copies.clone().unwrap_or_else(|| vec![0; count]);
        if [self.last.len(), self.periods.len(), self.rows.len(), copies.len(), self.fingerprints.len()] != [count; 5] {
            return None;
        }
        let stretches = (0..count).map(|index| Stretch {
            first: self.first[index],
            last: self.last[index],
            totals: Totals {
                periods: self.periods[index],
                rows: self.rows[index],
                copies: copies[index],
                fingerprint: self.fingerprints[index].0,
            },
        });
        let undated = match &self.undated {
            Some(undated) => Totals { rows: undated.rows, fingerprint: undated.fingerprint.0, ..Totals::default() },
            None => Totals::default(),
        };
        let digest = Digest {
            column: self.column.clone(),
            unit: self.unit,
            last_label: self.last_label.clone(),
            stretches: stretches.collect(),
            undated,
        };
        if digest.is_sound(rows, row_fingerprint?.0) { Some(digest) } else { None }
    }
}
