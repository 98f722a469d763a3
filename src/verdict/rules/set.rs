//! A list of rules. The first that matches a change decides its severity.

use super::Rule;
use crate::model::Change;
use crate::verdict::Finding;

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

    pub(crate) fn classify(&self, change: Change) -> Finding {
        Finding { rule: self.list.iter().find(|rule| rule.matches(&change)).cloned(), change }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ChangeKind, Evidence};
    use crate::verdict::Severity;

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
