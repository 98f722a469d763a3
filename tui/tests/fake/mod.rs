//! A host that makes up a million rows and 5,000 columns on demand.

use std::cell::{Cell, RefCell};

use datasemver_tui::*;

const ROWS: u64 = 1_000_000;
const COLUMNS: usize = 5000;

#[derive(Default)]
pub struct Fake {
    pub tasks: RefCell<Vec<Task>>,
    pub rows_fetched: Cell<usize>,
    pub is_slow: bool,
    pub fails: bool,
    /// No key was inferred.
    pub is_unaligned: bool,
    pub has_listing: bool,
}

fn name(column: usize) -> String {
    ["id", "amount", "town", "note\x1b[2J"].get(column).map_or(format!("extra_{column}"), ToString::to_string)
}

fn judgement(rules_name: &str, standing: Standing, verdict: &str, step: &str) -> Judgement {
    let description = "Column 'amount' shifted in distribution, from 40 ± 9 to 52 ± 9 (KS 0.41)";
    let facts = vec![
        ("Rule".into(), "ks_statistic_greater_than > 0.3".into()),
        ("Measured".into(), "ks_statistic 0.41".into()),
    ];
    let behind = Condition::Behind { finding: 0, label: "amount is outside 10 to 80".into() };
    let rule = |name: &str, hits| Rule {
        standing,
        name: name.into(),
        origin: "From default.".into(),
        meaning: "What it means.".into(),
        hits,
    };
    Judgement {
        rules_name: rules_name.into(),
        bump: Some(standing),
        verdict: verdict.into(),
        step: step.into(),
        facts: vec![("Consumers".into(), "finance major, search none".into())],
        findings: vec![
            Finding {
                standing,
                id: Some("0123abcd".into()),
                is_about_rows: true,
                description: description.into(),
                facts,
                explanation: vec!["Models no longer hold.".into()],
                column: Some(1),
                lead: Some(Lead {
                    query: Query { conditions: vec![behind], ..Query::of(Filter::Column(1)) },
                    column: Some(1),
                }),
            },
            Finding {
                standing: Standing::Ignored,
                description: "Column 'town' gained the value '東京'".into(),
                column: Some(2),
                ..Finding::default()
            },
            Finding { description: "read decimal commas in 'amount'".into(), ..Finding::default() },
        ],
        rules: vec![
            rule("ks_statistic_greater_than > 0.3", vec![(0, description.into())]),
            rule("column_removed", vec![]),
        ],
        changelog: Some(format!("## [2.0.0] - 2026-01-01\n\n### Major\n- {description}\n")),
    }
}

/// A hundred days, of which five were lost, ten revised and ten added.
fn history() -> History {
    let stretch = |day: u32| {
        let (rows, mean) = (f64::from(400 + day * 6), 40.0 + f64::from(day % 20));
        let [kept, revised, added, removed] = match day {
            30..35 => [0.0, 0.0, 0.0, rows],
            80..90 => [rows, rows / 2.0, 0.0, 0.0],
            90.. => [0.0, 0.0, rows, 0.0],
            _ => [rows, 0.0, 0.0, 0.0],
        };
        let sums = [(mean, kept + removed), (mean + f64::from(day / 80 * 12), kept + added)]
            .map(|(mean, rows)| (mean * rows, rows));
        let label = format!("day {day}");
        Stretch { first: label.clone(), last: label, periods: 1, kept, revised, added, removed, sums: vec![sums; 2] }
    };
    History {
        period_column: "day".into(),
        stretches: (0..100).map(stretch).collect(),
        measures: vec![name(4), name(1)],
        is_estimated: false,
    }
}

fn listing() -> Listing {
    let entry = |standing, verdict: &str, name: &str, step: &str, summary: &str| ListEntry {
        standing,
        verdict: verdict.into(),
        name: name.into(),
        step: step.into(),
        summary: summary.into(),
        details: vec![
            (standing, "Column 'amount' shifted in distribution".into()),
            (Standing::Note, "its sidecar is stale".into()),
        ],
        can_open: !step.is_empty(),
    };
    let entries = vec![
        entry(Standing::Major, "major", "orders", "1.4.2 → 2.0.0", "Revised 'amount' in 333,334 rows"),
        entry(Standing::Minor, "minor", "data/東京.csv", "0.3.0 → 0.4.0", "Added 2026-01-02 (40 rows)"),
        entry(Standing::Ignored, "skipped", "notes.txt", "", "it holds no table"),
    ];
    Listing {
        title: "prod → dev".into(),
        conclusion: "2 datasets compared, and the greatest bump is major".into(),
        entries,
    }
}

fn row_column(place: usize) -> RowColumn {
    RowColumn { name: name(place), is_number: place < 2, letters: [Some("B".into()), Some("C".into())] }
}

fn comparison(keyed: bool) -> Comparison {
    let column = |place: usize| Column {
        name: name(place),
        status: if (1..3).contains(&place) { "modified" } else { "unchanged" }.into(),
        is_changed: (1..3).contains(&place),
        types: if place == 2 { "string" } else { "int64" }.into(),
        nulls: "0% → 2%".into(),
        distinct: "1,200".into(),
        figures: vec![["nulls", "0", "20 (2%)"].map(String::from), ["distinct", "1,200", "1,200"].map(String::from)],
        mismatches: (keyed && place == 1).then(|| (1, "333,334 differ".into())),
    };
    Comparison {
        headline: Some("Revised 'amount' in 333,334 rows".into()),
        sources: "old.csv → new.csv".into(),
        size: "2,000,000 rows, 5,000 columns".into(),
        judgements: vec![
            judgement("default", Standing::Major, "MAJOR", "1.4.2 → 2.0.0"),
            judgement("lenient", Standing::Minor, "MINOR", "1.4.2 → 1.5.0"),
        ],
        columns: (0..COLUMNS).map(column).collect(),
        facts: vec![
            ("Table".into(), "2,000,000 rows, 5,000 columns; aligned on 'id' (inferred)".into()),
            ("Where".into(), "All 333,334 changed rows have town = 'Köln', against 12% of all rows".into()),
        ],
        history: keyed.then(history),
        rows: keyed.then(|| Rows {
            columns: (0..COLUMNS).map(row_column).collect(),
            key_length: 1,
            equal: 7,
            shortfall: None,
        }),
        key_choices: [("id", "unique in both versions"), ("town", "3% distinct")]
            .map(|(name, remark)| KeyChoice { name: name.into(), remark: remark.into() })
            .into(),
        changelog_path: "CHANGELOG.md".into(),
        ..Comparison::default()
    }
}

fn row(id: u64) -> Row {
    let values = |amount: u64| {
        [Some(id.to_string()), Some(amount.to_string()), Some("東京 \x07".into()), None]
            .into_iter()
            .chain(vec![Some("x".into()); COLUMNS - 4])
            .collect()
    };
    let (kind, old, new, changed) = match id % 3 {
        0 => (Kind::Changed, values(id % 90), values(id % 90 + 12), vec![1]),
        1 => (Kind::Removed, values(5), vec![], vec![]),
        _ => (Kind::Added, vec![], values(5), vec![]),
    };
    Row { kind, old, new, changed, sheet_rows: [Some(id + 2); 2] }
}

fn ids(filter: Filter) -> std::iter::StepBy<std::ops::Range<u64>> {
    match filter {
        Filter::All => (0..ROWS).step_by(1),
        Filter::Kind(kind) => (kind as u64..ROWS).step_by(3),
        Filter::Column(column) => (0..ROWS * u64::from(column == 1)).step_by(3),
    }
}

impl Host for &Fake {
    fn start(&mut self, task: Task) {
        self.tasks.borrow_mut().push(task);
    }

    fn poll(&mut self) -> Update {
        match self.tasks.borrow().last() {
            _ if self.is_slow => Update::Working { stage: "Reading old.csv".into(), share: 0.4 },
            _ if self.fails => Update::Failed(Failure {
                message: "old.csv, line 3: a quote is never closed".into(),
                hint: Some("close it".into()),
            }),
            Some(Task::Begin) if self.has_listing => Update::Listed(listing()),
            Some(Task::Begin | Task::Open(_)) => Update::Compared(Box::new(comparison(!self.is_unaligned))),
            Some(Task::Match(_)) => Update::Compared(Box::new(comparison(true))),
            Some(Task::Choose(query)) => Update::Chosen(query.clone(), self.count(query.filter)),
            Some(Task::Tally { column, .. }) => {
                let value = |text: &str| Some(Some(text.to_owned()));
                let counts = vec![
                    ([value("40"), value("52")], 300_000),
                    ([value("7"), Some(None)], 33_334),
                    ([None, value("5")], 333_333),
                ];
                Update::Tallied(Tally { column: *column, counts, others: 333_333 })
            }
            Some(Task::Accept { .. }) => Update::Accepted(
                vec![judgement("default", Standing::Accepted, "PATCH", "1.4.2 → 1.4.3")],
                "Accepted.".into(),
            ),
            _ => Update::Written("Written.".into()),
        }
    }

    fn cancel(&mut self) {}

    fn chart(&self, column: usize, bins: usize) -> Option<Chart> {
        let tent = |peak: f64| {
            Some((0..bins).map(|bin| (1.0 - (bin as f64 / bins as f64 - peak).abs() * 4.0).max(0.0) / 20.0).collect())
        };
        match column {
            1 => Some(Chart::Histogram { axis: ["10".into(), "90".into()], shares: [tent(0.4), tent(0.6)] }),
            2 => Some(Chart::Bars(vec![
                ("東京".into(), [Some(0.0), Some(0.25)]),
                ("Köln".into(), [Some(1.0), Some(0.75)]),
            ])),
            _ => None,
        }
    }

    fn count(&self, filter: Filter) -> u64 {
        ids(filter).size_hint().0 as u64
    }

    fn page(&self, query: &Query, skip: u64, limit: usize) -> Result<Vec<Row>, Failure> {
        self.rows_fetched.set(self.rows_fetched.get() + limit);
        Ok(ids(query.filter).skip(skip as usize).take(limit).map(row).collect())
    }

    fn file_exists(&self, path: &str) -> bool {
        path == "CHANGELOG.md"
    }
}
