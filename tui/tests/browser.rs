//! Feeds keys to the app, and looks at what it draws and asks for.

mod fake;

use datasemver_tui::*;
use fake::Fake;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

const FULL: Look = Look { colour: true, ascii: false };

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

const VIEWS: [(&str, &str); 15] = [
    ("list", ""),
    ("overview", ""),
    ("findings", "2"),
    ("accept", "2ait is in cents"),
    ("numbers", "o"),
    ("categories", "joc"),
    ("rules", "6"),
    ("keys", "4p"),
    ("rows", "4"),
    ("behind", "⏎d"),
    ("tally", "4t"),
    ("row", "4⏎"),
    ("changelog", "5w"),
    ("help", "4?"),
    ("export", "4fe"),
];

fn host_of(view: &str) -> Fake {
    Fake { has_listing: view == "list", ..Fake::default() }
}

#[test]
fn every_view_at_two_sizes() {
    for ((name, typed), size) in VIEWS.into_iter().flat_map(|view| [(view, (80, 24)), (view, (160, 50))]) {
        insta::assert_snapshot!(
            format!("{name}_{}", size.0),
            after(&host_of(name), FULL, size, keys(typed), |app| draw(app, size))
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
    for (name, typed) in VIEWS {
        after(&host_of(name), FULL, (80, 24), keys(typed), |app| {
            for size in [0, 1, 2, 5, 13, 31, 131]
                .into_iter()
                .flat_map(|width| [0, 1, 3, 4, 6, 9, 17, 30].map(|height| (width, height)))
            {
                draw(app, size);
            }
            assert!(draw(app, (80, 24)).contains("1.4.2 → 2.0.0"));
        });
    }
}

#[test]
fn ascii_mode_draws_nothing_else() {
    for (name, typed) in VIEWS {
        assert!(
            after(&host_of(name), Look { colour: false, ascii: true }, (80, 24), keys(typed), |app| draw(
                app,
                (80, 24)
            ))
            .is_ascii()
        );
    }
}

#[test]
fn enter_leads_to_the_rows_and_escape_back() {
    assert_shows("⏎", "amount is outside 10 to 80");
    assert_shows("⏎⎋", "What happened");
    assert_shows("o⏎", "›333,334 differ in amount");
    assert_shows("o⏎⎋", "All columns");
    assert_shows("2o⏎⎋⎋", "Why");
    let unaligned = Fake { is_unaligned: true, ..Fake::default() };
    assert!(screen(&unaligned, keys("o⏎")).contains("Which column identifies a row?"));
    assert!(screen(&unaligned, keys("⏎⏎")).contains("amount is outside 10 to 80"));
    assert!(screen(&unaligned, keys("o⏎⏎")).contains("›333,334 differ in amount"));
}

#[test]
fn the_chart_follows_the_finding_and_the_keys() {
    assert_shows("", "Mean amount");
    assert_shows("]", "Mean extra_4");
}

fn last_task(typed: &str) -> Task {
    let fake = Fake::default();
    screen(&fake, keys(typed));
    fake.tasks.take().pop().unwrap()
}

#[test]
fn conditions_add_up_and_go_one_by_one() {
    let value = Condition::Value { column: 1, value: Some("12".into()) };
    let conditions = vec![value.clone(), Condition::Expression("id > 3".into())];
    let sort = Some(Sort { column: 1, by_difference: false, is_descending: true });
    assert_eq!(last_task("4=&id > 3⏎ss"), Task::Choose(Query { filter: Filter::All, conditions, sort }));
    assert_eq!(last_task("4=&id > 3⏎sssx"), Task::Choose(Query { conditions: vec![value], ..Query::default() }));
    assert_shows("4tj⏎", "amount ~ 7 → ∅");
    assert_shows("4ld", "No row differs in this column");
    assert!(!screen(&Fake::default(), keys("4=d⎋")).contains("x drops"));
}

#[test]
fn a_change_that_is_out_of_sight_ends_its_line() {
    assert_shows(&format!("4{}", "l".repeat(30)), "│ amount: 3 → 15");
}

#[test]
fn the_key_and_the_row_can_be_copied() {
    let copied = |typed| after(&Fake::default(), FULL, (80, 24), keys(typed), |app| app.take_copied()).unwrap();
    assert_eq!([copied("4y"), copied("4jjjhy")], ["12", "3"]);
    assert!(copied("4Y").starts_with("0\t12\t東京 \\u{7}\t\tx\t"));
}

#[test]
fn a_finding_is_accepted_only_with_a_reason() {
    assert_eq!(last_task("ain cents⏎"), Task::Accept { id: "0123abcd".into(), reason: "in cents".into() });
    assert_eq!(last_task("a⏎"), Task::Begin);
    assert_shows("ain cents⏎", "PATCH  1.4.2 → 1.4.3");
    assert_shows("ja", "nothing to accept");
}

#[test]
fn a_listing_opens_its_entries_and_is_made_again_after_an_acceptance() {
    let fake = Fake { has_listing: true, ..Fake::default() };
    assert!(screen(&fake, keys("jj⏎4k⏎⎋k⏎aok⏎⎋")).contains("1 of 3"));
    let accept = Task::Accept { id: "0123abcd".into(), reason: "ok".into() };
    assert_eq!(fake.tasks.take(), [Task::Begin, Task::Open(1), Task::Open(0), accept, Task::Begin]);
}

#[test]
fn the_verdict_follows_the_rules() {
    assert_shows("r", "MINOR  1.4.2 → 1.5.0");
    assert_shows("rr", "MAJOR  1.4.2 → 2.0.0");
}

#[test]
fn the_last_of_a_million_rows_costs_a_screenful() {
    let fake = Fake::default();
    assert!(screen(&fake, keys("4G")).contains("row 1,000,000 of 1,000,000"));
    assert!(fake.rows_fetched.get() < 48);
}

#[test]
fn search_goes_round_and_past_the_screen() {
    assert_shows("3/EXTRA_49⏎", "50 of 5,000");
    assert_shows("3/extra_49⏎N", "5,000 of 5,000");
    assert_shows("4/177⏎", "row 178 of");
    assert_shows("/nowhere⏎", "Nothing here matches 'nowhere'");
}

#[test]
fn nothing_is_written_unconfirmed() {
    let fake = Fake::default();
    screen(&fake, keys("4pj k ⏎fe⎋5w⎋rw⏎e⏎"));
    let expected = [
        Task::Match(vec!["town".into(), "id".into()]),
        Task::WriteChangelog { judgement: 1, path: "CHANGELOG.md".into() },
        Task::Export { judgement: 1, query: Query::of(Filter::Kind(Kind::Changed)), path: "differing-rows.csv".into() },
    ];
    assert_eq!(fake.tasks.borrow()[1..], expected);
}

#[test]
fn the_mouse_switches_selects_and_scrolls() {
    let click = |column, row| mouse(MouseEventKind::Down(MouseButton::Left), column, row);
    assert!(
        screen(&Fake::default(), vec![click(30, 2), click(9, 7), mouse(MouseEventKind::ScrollDown, 9, 7)])
            .contains("6 of 5,000")
    );
}

#[test]
fn a_release_is_no_second_press() {
    let release = Event::Key(KeyEvent::new_with_kind(KeyCode::Char('j'), KeyModifiers::NONE, KeyEventKind::Release));
    assert!(screen(&Fake::default(), [keys("2j"), vec![release]].concat()).contains("2 of 3"));
}
