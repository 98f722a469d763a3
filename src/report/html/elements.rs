//! The pieces that every HTML page is built from. Each escapes the text that it is given.

use std::fmt::Write;

use super::data::sentence;
use crate::report::markup::escape;
use crate::text::counted;
use crate::verdict::Severity;

pub(crate) const STYLE: &str = include_str!("report.css");

/// `body` is markup.
pub(crate) fn page(title: &str, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{STYLE}</style>
</head>
<body><main>{body}</main><footer>datasemver {}</footer></body>
</html>
"#,
        escape(title),
        env!("CARGO_PKG_VERSION")
    )
}

pub(crate) fn banner(bump: Option<Severity>, verdict: &str, rest: &str) -> String {
    banner_of_class(bump.map_or("none", Severity::name), verdict, rest)
}

/// In the colour of a break, whatever the bump.
pub(crate) fn error_banner(verdict: &str, rest: &str) -> String {
    banner_of_class("major", verdict, rest)
}

fn banner_of_class(class: &str, verdict: &str, rest: &str) -> String {
    format!(r#"<h1 class="verdict"><span class="badge {class}">{}</span> {}</h1>"#, escape(verdict), sentence(rest))
}

/// Nothing without a sentence.
pub(crate) fn headline(text: Option<String>) -> String {
    match text {
        Some(text) => format!(r#"<p class="headline">{}</p>"#, sentence(&text)),
        None => String::new(),
    }
}

/// Nothing without lines.
pub(crate) fn list(lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let items: String = lines.iter().map(|line| format!("<li>{}</li>", sentence(line))).collect();
    format!("<ul>{items}</ul>")
}

/// Nothing without rows. A wide one scrolls, by keyboard too.
pub(crate) fn table<const N: usize>(name: &'static str, titles: [&'static str; N], rows: &[[String; N]]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let head: String = titles.iter().map(|title| format!(r#"<th scope="col">{title}</th>"#)).collect();
    let mut body = String::new();
    for row in rows {
        let cells: String = row.iter().map(|cell| format!("<td>{}</td>", sentence(cell))).collect();
        let _ = writeln!(body, "<tr>{cells}</tr>");
    }
    format!(
        r#"<div class="scroll" role="region" aria-label="{name}" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"#
    )
}

/// A card for each column, which is markup. Those past `most` wait to be opened, so that a wide table's report stays short.
pub(super) fn fold(cards: &[String], most: usize) -> String {
    let grid = |cards: &[String]| format!(r#"<div class="cards">{}</div>"#, cards.concat());
    match cards.split_at_checked(most) {
        _ if cards.is_empty() => String::new(),
        Some((first, rest)) if !rest.is_empty() => {
            let more = counted(rest.len() as u64, "more column");
            format!("{}<details><summary>{more}</summary>{}</details>", grid(first), grid(rest))
        }
        _ => grid(cards),
    }
}

/// Nothing without content, which is markup.
pub(super) fn section(title: &str, content: &str) -> String {
    if content.is_empty() {
        return String::new();
    }
    format!("\n<section><h2>{}</h2>{content}</section>", sentence(title))
}
