//! A list of rules. The first that matches a change decides its severity.

use super::Rule;
use crate::model::{AffectedColumn, Change};
use crate::verdict::{Finding, Severity};

/// A set of rules. The default is the bundled `default`.
#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    /// The names of the file and of those that it extends.
    pub(crate) layers: Vec<String>,
    /// In the order in which they are tried.
    pub(crate) list: Vec<Rule>,
}

impl Rules {
    /// The names of the bundled rules.
    pub const BUNDLED: &[&str] = &["default", "strict", "lenient"];

    /// The file's path, or the bundled name.
    pub fn name(&self) -> &str {
        self.layers.first().map_or("", String::as_str)
    }

    /// A finding that shows in several columns is as grave as in the gravest, so a rule on one excuses no other.
    pub(crate) fn classify(&self, change: Change) -> Finding {
        let by_column = change.shows_in.iter().map(|column| self.first_match(&change, Some(column)));
        let gravest = by_column.max_by_key(|rule| gravity(*rule));
        let rule = gravest.unwrap_or_else(|| self.first_match(&change, None));
        Finding { rule: rule.cloned(), change, acceptance: None }
    }

    fn first_match(&self, change: &Change, column: Option<&AffectedColumn>) -> Option<&Rule> {
        self.list.iter().find(|rule| rule.matches(change, column))
    }
}

/// Orders ignored before unclassified, and both before every severity.
fn gravity(rule: Option<&Rule>) -> (Option<Severity>, bool) {
    (rule.and_then(|rule| rule.severity), rule.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Cause, ChangeKind, Evidence};

    fn shift(column: &str, psi: f64) -> Change {
        Change::of_column(ChangeKind::CategoryBalanceShift, column, "moved")
            .with(Evidence::Balance { psi, largest_move: None })
    }

    #[test]
    fn bundled_rules_cover_every_finding_but_layout() {
        for name in Rules::BUNDLED {
            let rules = Rules::bundled(name).unwrap();
            for kind in ChangeKind::ALL.iter().filter(|kind| **kind != ChangeKind::LayoutChanged) {
                assert!(
                    rules.classify(Change::of_dataset(*kind, String::new())).severity().is_some(),
                    "{name}: {kind}"
                );
            }
        }
    }

    #[test]
    fn strict_is_nowhere_milder_than_default() {
        let strict = Rules::bundled("strict").unwrap();
        for rule in Rules::default().list.iter().filter(|rule| rule.severity.is_some()) {
            let covers = |own: &Rule| {
                let is_as_wide =
                    own.threshold.is_none() || (own.condition == rule.condition && own.threshold <= rule.threshold);
                own.condition.selector == rule.condition.selector && is_as_wide && own.severity >= rule.severity
            };
            assert!(strict.list.iter().any(covers), "{rule}");
        }
    }

    #[test]
    fn what_an_update_explains_counts_only_where_rules_ask_for_it() {
        let explained = Change { explained_by: Some(Cause::Update), ..shift("a", 0.9) };
        for (text, severity) in [
            ("extends: default", None),
            ("extends: lenient", None),
            ("extends: strict", Some(Severity::Major)),
            ("major: [category_balance_shift]", Some(Severity::Major)),
            ("extends: default\nminor: [category_balance_shift]", Some(Severity::Minor)),
            ("extends: default\npatch: [explained_by_update: {columns: [a]}]", Some(Severity::Patch)),
        ] {
            assert_eq!(Rules::from_yaml(text).unwrap().classify(explained.clone()).severity(), severity, "{text}");
        }
    }

    #[test]
    fn a_loss_within_chance_is_major_only_where_rules_ask_for_it() {
        let halved = Change::of_dataset(ChangeKind::RowCountDecreased, String::new())
            .with(Evidence::RowCount { old: 5, new: 2 });
        let by_chance = Change { within_chance: true, ..halved.clone() };
        for (text, severity) in [
            ("extends: default", Severity::Minor),
            ("extends: lenient", Severity::Minor),
            ("extends: strict", Severity::Major),
            ("major: [row_count_decrease_greater_than: 20]", Severity::Major),
        ] {
            let rules = Rules::from_yaml(text).unwrap();
            assert_eq!(rules.classify(by_chance.clone()).severity(), Some(severity), "{text}");
            assert_eq!(rules.classify(halved.clone()).severity(), Some(Severity::Major), "{text}");
        }
    }

    #[test]
    fn a_threshold_must_be_exceeded() {
        let severity = |psi| Rules::default().classify(shift("a", psi)).severity();
        assert_eq!([severity(0.25), severity(0.251)], [Some(Severity::Minor), Some(Severity::Major)]);
    }

    #[test]
    fn own_rules_come_before_inherited_ones_and_ignore_before_all() {
        let text = "extends: default\npatch:\n  - psi_greater_than: {threshold: 0.1, columns: [a, b]}\nignore:\n  - category_balance_shift: {columns: [b]}";
        let rules = Rules::from_yaml(text).unwrap();
        let severities = ["a", "b", "c"].map(|column| rules.classify(shift(column, 0.9)).severity());
        assert_eq!(severities, [Some(Severity::Patch), None, Some(Severity::Major)]);
    }
}
