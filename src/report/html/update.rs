//! The update as a row of figures: its kind, its periods, and what became of the rows.

use std::fmt::Write;

use super::data::sentence;
use crate::model::Update;
use crate::text::{grouped, quoted};

pub(super) fn figures(update: &Update) -> String {
    let origin = if update.is_declared { " (declared)" } else { "" };
    let count = |rows: Option<u64>| rows.map(grouped);
    let figures = [
        ("Update", Some(format!("{}{origin}", update.kind))),
        ("Rows kept", count(update.kept())),
        ("Of them revised", count(update.revised())),
        ("Added", count(update.added())),
        ("Removed", count(update.removed())),
        ("Period", update.period_column().map(quoted)),
        ("Added in", update.added_periods.as_ref().map(ToString::to_string)),
        ("Dropped periods", update.dropped_periods.as_ref().map(ToString::to_string)),
    ];
    let mut html = String::from(r#"<dl class="figures">"#);
    for (name, figure) in figures {
        if let Some(figure) = figure {
            let _ = write!(html, "<div><dt>{name}</dt><dd>{}</dd></div>", sentence(&figure));
        }
    }
    html + "</dl>"
}
