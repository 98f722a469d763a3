//! Measurements of a column that more than one detector needs. They are taken once, here, so that
//! no detector has to call another.

mod balance;
mod items;
mod kept;
mod kind;
pub(super) mod legacy;
mod movement;
mod outliers;
mod repeats;
mod retyping;
mod rounding;
mod text_format;
mod turnover;

pub(super) use balance::{BalanceShift, labels_of};
pub(super) use items::{ItemChange, ItemDifference, item_changes};
pub(super) use kept::KeptSignals;
pub(super) use kind::{classify, moved_as_a_window};
pub(super) use movement::{Movement, Trend};
pub(super) use outliers::Outliers;
pub(super) use retyping::Retyping;
pub(super) use rounding::{Digits, last_place, to_digits};
pub(super) use text_format::TextFormat;
pub(super) use turnover::Turnover;

use super::significance::Significance;
use crate::model::{Pair, Slack, is_identifier};

#[derive(Default)]
pub(super) struct Signals {
    /// Its values are names, so neither `movement` nor `balance` was measured.
    pub is_identifier: bool,
    pub text_format: Option<TextFormat>,
    /// How many values of an identifier repeat, if that is not luck.
    pub repeats: Option<u64>,
    /// For numbers and times.
    pub movement: Option<Movement>,
    pub balance: Option<BalanceShift>,
}

impl Signals {
    pub fn measure(pair: &Pair<'_>, is_key: bool, tolerance: Slack, significance: Significance) -> Self {
        let mut signals = Self {
            is_identifier: is_key || is_identifier(pair.old),
            text_format: TextFormat::of(pair, significance),
            ..Self::default()
        };
        // The rows themselves tell whether the key repeats.
        if !is_key {
            signals.repeats = repeats::of_identifier(pair, significance);
        }
        if pair.same_family() && !signals.is_identifier {
            signals.movement = Movement::of(pair, tolerance, significance);
            // The balance of integer codes is their distribution, which has had its test.
            if pair.new.numbers.is_none() {
                signals.balance = BalanceShift::of(pair, significance);
            }
        }
        signals
    }

    /// For the numbers taken from the vectors of a column. Those of one vector are no separate events.
    pub fn of_elements(elements: &Pair<'_>, vectors: &Pair<'_>, tolerance: Slack, significance: Significance) -> Self {
        let mut movement = Movement::of(elements, tolerance, significance);
        if let Some(movement) = &mut movement
            && !significance.distance_is_significant(movement.distance, vectors.old.values(), vectors.new.values())
        {
            movement.trend = Trend::Steady;
        }
        Self { movement, ..Self::default() }
    }

    pub fn trend(&self) -> Option<Trend> {
        Some(self.movement.as_ref()?.trend)
    }

    pub fn extends_a_period(&self) -> bool {
        self.trend() == Some(Trend::Extended)
    }

    /// Labels that name months or quarters shift with every append. `period_runs_on` says that some column shows one.
    pub fn allow_for_added_periods(&mut self, pair: &Pair<'_>, period_runs_on: bool) {
        if self.balance.is_some() && balance::names_added_periods(pair, period_runs_on) {
            self.balance = None;
        }
    }

    /// Whether the column, taken by itself, has changed beyond chance.
    pub fn show_a_break(&self) -> bool {
        let has_outliers = self.movement.as_ref().is_some_and(|movement| movement.outliers.is_some());
        has_outliers
            || self.trend() == Some(Trend::Shifted)
            || self.text_format.is_some()
            || self.repeats.is_some()
            || self.balance.is_some()
    }
}
