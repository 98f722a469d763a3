//! A run over many datasets as test cases.

use super::batch::{ContractChange, Skipped};
use super::render::contract_line;
use super::run_report::{Entry, RunReport};
use crate::report::Report;
use crate::report::cases::{Case, Judged, Outcome, Suite};
use crate::verdict::Gate;

impl RunReport {
    /// One for each dataset and changed contract. What fails is what would refuse the run under that gate.
    pub fn suites(&self, gate: Option<Gate>, allow_declared: bool) -> Vec<Suite> {
        let datasets = self.entries.iter().map(|entry| self.suite_of_dataset(entry, gate, allow_declared));
        let contracts = self.contracts.iter().map(|contract| self.suite_of_contract(contract, gate, allow_declared));
        datasets.chain(contracts).chain(self.skipped.iter().map(suite_of_skipped)).collect()
    }

    fn suite_of_dataset(&self, entry: &Entry, gate: Option<Gate>, allow_declared: bool) -> Suite {
        let refusing = gate.filter(|gate| self.refuses(entry, *gate, allow_declared));
        let judged = Judged {
            bump: entry.bump,
            remarks: [vec![entry.version_step(), entry.state()], entry.notes.clone()].concat(),
            findings: entry.report.as_ref().map(Report::findings).unwrap_or_default(),
            consumers: &entry.consumers,
            refused_by: refusing.map(|gate| (gate, self.gated_findings(entry))),
        };
        let mut cases = judged.cases();
        if let Some(checks) = &entry.contract {
            cases.push(Case::new(
                "contract",
                "contract",
                Outcome::failed_if(!checks.passes()),
                checks.problems().join(". "),
            ));
        }
        Suite { name: entry.path.clone(), file: entry.file.clone(), cases }
    }

    fn suite_of_contract(&self, contract: &ContractChange, gate: Option<Gate>, allow_declared: bool) -> Suite {
        let is_refused = contract.refusal.is_some()
            || gate.is_some_and(|gate| self.refuses_contract(contract, gate, allow_declared));
        let case = Case::new("contract", "contract_changed", Outcome::failed_if(is_refused), contract_line(contract));
        Suite { name: contract.path.clone(), file: None, cases: vec![Case { bump: contract.bump, ..case }] }
    }
}

fn suite_of_skipped(skipped: &Skipped) -> Suite {
    let outcome = if skipped.error { Outcome::Error } else { Outcome::Skipped };
    let cases = vec![Case::not_compared(outcome, skipped.reason.clone())];
    Suite { name: skipped.path.clone(), file: skipped.file.clone(), cases }
}
