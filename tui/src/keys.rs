//! The one table of keys. It feeds handling, the footer and the help.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Move(i64),
    Page(i64),
    Sideways(i64),
    ScrollDetail(i64),
    Show(usize),
    CycleView(i64),
    Open,
    OpenColumn,
    ChartOther(i64),
    Accept,
    Back,
    Search,
    Repeat { forward: bool },
    SwitchRules,
    ToggleUnchanged,
    CycleKind,
    FilterColumn,
    FilterValue,
    FilterExpression,
    Widen,
    Sort { by_difference: bool },
    Tally,
    CopyCell,
    CopyRow,
    PickKey,
    Mark,
    WriteChangelog,
    Export,
    Help,
    Quit,
}

/// What has the keyboard.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Screen {
    Waiting,
    List,
    Overview,
    Findings,
    Columns,
    Rules,
    Rows,
    Row,
    Tally,
    Keys,
    Changelog,
    Help,
}

pub struct Binding {
    pub label: &'static str,
    keys: &'static [(KeyCode, Action)],
    /// Empty for all.
    pub screens: &'static [Screen],
    /// Empty to stay out of the footer.
    pub footer: &'static str,
    pub help: &'static str,
}

const fn bind(
    label: &'static str,
    keys: &'static [(KeyCode, Action)],
    screens: &'static [Screen],
    footer: &'static str,
    help: &'static str,
) -> Binding {
    Binding { label, keys, screens, footer, help }
}

/// In the footer's order, which drops from the end what does not fit.
#[rustfmt::skip]
pub const BINDINGS: &[Binding] = {
    use Action::*;
    use KeyCode::{BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up};
    use Screen::{Changelog, Columns, Findings, Keys, List, Overview, Row, Rows, Rules};
    const COMPARING: &[Screen] = &[Overview, Findings, Columns, Rules, Rows, Row, Screen::Tally, Keys, Changelog, Screen::Help];
    &[
        bind("Enter", &[(Enter, Open)], &[List], "open", "Compare it; Esc comes back to this list"),
        bind("Enter", &[(Enter, Open)], &[Overview, Findings], "rows", "Go to the rows behind the finding, or else to its column"),
        bind("Enter", &[(Enter, Open)], &[Columns], "rows", "Go to the rows where the column differs"),
        bind("Enter", &[(Enter, Open)], &[Rules], "finding", "Go to the first finding that the rule hit"),
        bind("Enter", &[(Enter, Open)], &[Rows], "detail", "Show the whole row"),
        bind("Enter", &[(Enter, Open)], &[Screen::Tally], "rows", "Show only the rows with these values"),
        bind("Enter", &[(Enter, Open)], &[Keys], "compare", "Match rows on the marked columns, or on this one"),
        bind("Space", &[(Char(' '), Mark)], &[Keys], "mark", "Mark a column of a composite key"),
        bind("o", &[(Char('o'), OpenColumn)], &[Overview, Findings], "column", "Go to the finding's column"),
        bind("a", &[(Char('a'), Accept)], &[Overview, Findings], "accept", "Accept the finding, with a reason"),
        bind("[ ]", &[(Char('['), ChartOther(-1)), (Char(']'), ChartOther(1))], &[Overview], "", "Chart the column before or after"),
        bind("h l", &[(Char('h'), Sideways(-1)), (Left, Sideways(-1)), (Char('l'), Sideways(1)), (Right, Sideways(1))], &[Row], "other row", "Show the row before or after"),
        bind("f", &[(Char('f'), CycleKind)], &[Rows], "kind", "Show changed, removed, added or all rows"),
        bind("s", &[(Char('s'), Sort { by_difference: false })], &[Rows], "sort", "Sort by this column: up, down, not at all"),
        bind("=", &[(Char('='), FilterValue)], &[Rows, Row], "value", "Show only rows with this value in this column"),
        bind("&", &[(Char('&'), FilterExpression)], &[Rows], "where", "Show only rows where an expression holds, such as new.price > old.price"),
        bind("t", &[(Char('t'), Tally)], &[Rows], "tally", "Count each old → new in this column"),
        bind("d", &[(Char('d'), Sort { by_difference: true })], &[Rows], "by difference", "Sort by the size of the difference in this column"),
        bind("o", &[(Char('o'), FilterColumn)], &[Rows], "column", "Show only rows that differ in this column"),
        bind("x", &[(Char('x'), Widen)], &[Rows], "", "Drop the last condition, then the order, then the kind"),
        bind("y Y", &[(Char('y'), CopyCell), (Char('Y'), CopyRow)], &[Rows, Row], "copy", "Copy the value, or the row"),
        bind("c", &[(Char('c'), ToggleUnchanged)], &[Columns, Rows, Row], "changed", "Show the changed columns, or all"),
        bind("w", &[(Char('w'), WriteChangelog)], &[Changelog], "write", "Write the entry to the changelog"),
        bind("e", &[(Char('e'), Export)], &[Rows, Changelog], "export", "Export the rows that are shown, in their order"),
        bind("p", &[(Char('p'), PickKey)], &[Rows], "key", "Pick another key"),
        bind("r", &[(Char('r'), SwitchRules)], COMPARING, "rules", "Switch between sets of rules"),
        bind("/", &[(Char('/'), Search)], &[], "search", "Search this view"),
        bind("Tab", &[(Tab, CycleView(1)), (BackTab, CycleView(-1))], COMPARING, "view", "Next view; with Shift, the one before"),
        bind("1-6", &[(Char('1'), Show(0)), (Char('2'), Show(1)), (Char('3'), Show(2)), (Char('4'), Show(3)), (Char('5'), Show(4)), (Char('6'), Show(5))], COMPARING, "", "Go to a view"),
        bind("j k ↓ ↑", &[(Char('j'), Move(1)), (Down, Move(1)), (Char('k'), Move(-1)), (Up, Move(-1))], &[], "", "Move; so do the wheel and a click"),
        bind("h l ← →", &[(Char('h'), Sideways(-1)), (Left, Sideways(-1)), (Char('l'), Sideways(1)), (Right, Sideways(1))], COMPARING, "", "Move across columns of rows, else across views"),
        bind("PgDn PgUp", &[(PageDown, Page(1)), (Char(' '), Page(1)), (PageUp, Page(-1)), (Char('b'), Page(-1))], &[], "", "Move by a page; so do Space and b"),
        bind("g G", &[(Char('g'), Move(i64::MIN)), (Home, Move(i64::MIN)), (Char('G'), Move(i64::MAX)), (End, Move(i64::MAX))], &[], "", "Go to the first or the last"),
        bind("J K", &[(Char('J'), ScrollDetail(3)), (Char('K'), ScrollDetail(-3))], &[], "", "Scroll the detail pane"),
        bind("n N", &[(Char('n'), Repeat { forward: true }), (Char('N'), Repeat { forward: false })], &[], "", "Go to the next or the previous match"),
        bind("Esc", &[(Esc, Back)], &[], "", "Go back, or cancel"),
        bind("?", &[(Char('?'), Help)], &[], "", "Show or hide this help"),
        bind("q", &[(Char('q'), Quit)], &[], "", "Quit. Ctrl-C quits and writes nothing more"),
    ]
};

pub fn bindings(screen: Screen) -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().filter(move |binding| binding.screens.is_empty() || binding.screens.contains(&screen))
}

pub fn action(screen: Screen, key: KeyEvent) -> Option<Action> {
    let code = match (key.modifiers.contains(KeyModifiers::CONTROL), key.code) {
        (true, KeyCode::Char('d' | 'f')) => KeyCode::PageDown,
        (true, KeyCode::Char('u' | 'b')) => KeyCode::PageUp,
        (true, _) => return None,
        (false, code) => code,
    };
    bindings(screen).flat_map(|binding| binding.keys).find(|(bound, _)| *bound == code).map(|(_, action)| *action)
}
