//! Feeds keys to the app, over a host that makes up a million rows and 5,000 columns on demand.

use std::cell::{Cell, RefCell};

use datasemver_tui::*;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

const ROWS: u64 = 1_000_000;
const COLUMNS: usize = 5000;
const FULL: Look = Look { colour: true, ascii: false };

#[derive(Default)]
struct Fake {
    tasks: RefCell<Vec<Task>>,
    rows_fetched: Cell<usize>,
    is_slow: bool,
    fails: bool,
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
        findings: vec![
            Finding {
                standing,
                description: description.into(),
                facts,
                explanation: vec!["Models no longer hold.".into()],
                column: Some(1),
                rows: None,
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
        rows: keyed.then(|| Rows { columns: (0..COLUMNS).map(name).collect(), key_length: 1, equal: 7 }),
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
    match id % 3 {
        0 => Row { kind: Kind::Changed, old: values(id % 90), new: values(id % 90 + 12), changed: vec![1] },
        1 => Row { kind: Kind::Removed, old: values(5), new: vec![], changed: vec![] },
        _ => Row { kind: Kind::Added, old: vec![], new: values(5), changed: vec![] },
    }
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
            Some(Task::Compare { key }) => Update::Compared(Box::new(comparison(key.is_some()))),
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

    fn page(&self, filter: Filter, skip: u64, limit: usize) -> Result<Vec<Row>, Failure> {
        self.rows_fetched.set(self.rows_fetched.get() + limit);
        Ok(ids(filter).skip(skip as usize).take(limit).map(row).collect())
    }

    fn file_exists(&self, path: &str) -> bool {
        path == "CHANGELOG.md"
    }
}

fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
}

/// `⏎` is Enter and `⎋` is Esc.
fn keys(typed: &str) -> Vec<Event> {
    let code = |c| match c {
        '⏎' => KeyCode::Enter,
        '⎋' => KeyCode::Esc,
        c => KeyCode::Char(c),
    };
    typed.chars().map(|c| Event::Key(code(c).into())).collect()
}

fn draw(app: &mut App<'_>, (width, height): (u16, u16)) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| app.draw(frame)).unwrap();
    if width == 0 { String::new() } else { terminal.backend().to_string() }
}

fn after<T>(
    mut fake: &Fake,
    look: Look,
    size: (u16, u16),
    events: Vec<Event>,
    look_at: impl FnOnce(&mut App<'_>) -> T,
) -> T {
    let is_slow = fake.is_slow;
    let mut app = App::new(&mut fake, look);
    app.tick();
    for event in events {
        draw(&mut app, size);
        assert_eq!(app.handle(&event), None);
        while !is_slow && app.patience(std::time::Duration::ZERO).is_some() {
            app.tick();
        }
    }
    look_at(&mut app)
}

fn screen(fake: &Fake, events: Vec<Event>) -> String {
    after(fake, FULL, (80, 24), events, |app| draw(app, (80, 24)))
}

#[track_caller]
fn assert_shows(typed: &str, text: &str) {
    let shown = screen(&Fake::default(), keys(typed));
    assert!(shown.contains(text), "{shown}");
}

const VIEWS: [(&str, &str); 10] = [
    ("findings", ""),
    ("numbers", "⏎"),
    ("categories", "j⏎c"),
    ("rules", "3"),
    ("keys", "4"),
    ("rows", "4⏎"),
    ("row", "4⏎⏎"),
    ("changelog", "5w"),
    ("help", "2?"),
    ("export", "4⏎fe"),
];

#[test]
fn every_view_at_two_sizes() {
    for ((name, typed), size) in VIEWS.into_iter().flat_map(|view| [(view, (80, 24)), (view, (160, 50))]) {
        insta::assert_snapshot!(
            format!("{name}_{}", size.0),
            after(&Fake::default(), FULL, size, keys(typed), |app| draw(app, size))
        );
    }
}

#[test]
fn waiting_and_failing() {
    insta::assert_snapshot!("waiting", screen(&Fake { is_slow: true, ..Fake::default() }, keys("j2")));
    insta::assert_snapshot!("failure", screen(&Fake { fails: true, ..Fake::default() }, keys("j")));
}

#[test]
fn every_view_survives_any_size() {
    for (_, typed) in VIEWS {
        after(&Fake::default(), FULL, (80, 24), keys(typed), |app| {
            for size in
                [0, 1, 2, 5, 13, 31, 131].into_iter().flat_map(|width| [0, 1, 3, 4, 6, 9].map(|height| (width, height)))
            {
                draw(app, size);
            }
            assert!(draw(app, (80, 24)).contains("MAJOR"));
        });
    }
}

#[test]
fn ascii_mode_draws_nothing_else() {
    for (_, typed) in VIEWS {
        assert!(
            after(&Fake::default(), Look { colour: false, ascii: true }, (80, 24), keys(typed), |app| draw(
                app,
                (80, 24)
            ))
            .is_ascii()
        );
    }
}

#[test]
fn enter_leads_to_the_rows_and_escape_back() {
    assert_shows("⏎⏎⏎", "›333,334 differ in amount");
    assert_shows("⏎⏎⏎⎋", "All columns");
    assert_shows("⏎⏎⏎⎋⎋", "Why");
}

#[test]
fn the_verdict_follows_the_rules() {
    assert_shows("r", "MINOR  1.4.2 → 1.5.0");
    assert_shows("rr", "MAJOR  1.4.2 → 2.0.0");
}

#[test]
fn the_last_of_a_million_rows_costs_a_screenful() {
    let fake = Fake::default();
    assert!(screen(&fake, keys("4⏎G")).contains("row 1,000,000 of 1,000,000"));
    assert!(fake.rows_fetched.get() < 48);
}

#[test]
fn search_goes_round_and_past_the_screen() {
    assert_shows("2/EXTRA_49⏎", "50 of 5,000");
    assert_shows("2/extra_49⏎N", "5,000 of 5,000");
    assert_shows("4⏎/177⏎", "row 178 of");
    assert_shows("/nowhere⏎", "Nothing here matches 'nowhere'");
}

#[test]
fn nothing_is_written_unconfirmed() {
    let fake = Fake::default();
    screen(&fake, keys("4j k ⏎fe⎋5w⎋rw⏎e⏎"));
    let expected = [
        Task::Compare { key: Some(vec!["town".into(), "id".into()]) },
        Task::WriteChangelog { judgement: 1, path: "CHANGELOG.md".into() },
        Task::Export { filter: Filter::Kind(Kind::Changed), path: "differing-rows.csv".into() },
    ];
    assert_eq!(fake.tasks.borrow()[1..], expected);
}

#[test]
fn the_mouse_switches_selects_and_scrolls() {
    let click = |column, row| mouse(MouseEventKind::Down(MouseButton::Left), column, row);
    assert!(
        screen(&Fake::default(), vec![click(20, 2), click(9, 7), mouse(MouseEventKind::ScrollDown, 9, 7)])
            .contains("6 of 5,000")
    );
}

#[test]
fn a_release_is_no_second_press() {
    let release = Event::Key(KeyEvent::new_with_kind(KeyCode::Char('j'), KeyModifiers::NONE, KeyEventKind::Release));
    assert!(screen(&Fake::default(), [keys("j"), vec![release]].concat()).contains("2 of 3"));
}
