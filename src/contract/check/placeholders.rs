//! Fills in `{object}` and `{property}` in the query of a quality rule. A name is always quoted, so it stays a name.

use crate::error::{Error, Result};
use crate::source::SqlTable;
use crate::text::quoted;

/// The standard's word comes first. The others are those of its earlier texts and of other tools.
const FOR_TABLE: [&str; 3] = ["object", "table", "model"];
const FOR_COLUMN: [&str; 3] = ["property", "column", "field"];

/// Where in the query a character is.
#[derive(Clone, Copy)]
enum Within {
    Code,
    Quotes(char),
    /// Up to this text.
    Comment(&'static str),
}

/// `column` is `None` for a rule on the table.
pub(super) fn fill(sql: &str, table: &SqlTable, column: Option<&str>) -> Result<String> {
    let mut filled = String::new();
    let mut within = Within::Code;
    let mut rest = sql;
    while let Some(next) = rest.chars().next() {
        if !matches!(within, Within::Comment(_))
            && let Some((word, after)) = placeholder(rest)
        {
            let written = &rest[..rest.len() - after.len()];
            let unfit = |cause: &str| Error::usage(format_args!("{} {cause}", quoted(written)));
            let mut path: Vec<&str> = if FOR_TABLE.contains(&word) {
                table.path.iter().map(String::as_str).collect()
            } else {
                column.into_iter().collect()
            };
            let name = *path.last().ok_or_else(|| unfit("stands for nothing here"))?;
            if let Within::Quotes(quote) = within {
                filled += &escaped(name, quote, table);
            } else if filled.ends_with(is_in_word) || after.starts_with(is_in_word) {
                return Err(unfit("is a part of a name; put the whole name in quotes"));
            } else {
                // After a dot, the query has named the schema itself.
                if filled.ends_with('.') {
                    path = vec![name];
                }
                let quote = table.quote;
                let parts: Vec<_> =
                    path.iter().map(|part| format!("{quote}{}{quote}", escaped(part, quote, table))).collect();
                filled += &parts.join(".");
            }
            rest = after;
            continue;
        }
        let mut length = next.len_utf8();
        match within {
            Within::Code if matches!(next, '\'' | '"' | '`') => within = Within::Quotes(next),
            Within::Code if rest.starts_with("--") => within = Within::Comment("\n"),
            Within::Code if rest.starts_with("/*") => within = Within::Comment("*/"),
            Within::Quotes('\'' | '"') if next == '\\' && table.has_backslash_escapes => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
            }
            Within::Quotes(quote) if next == quote => within = Within::Code,
            Within::Comment(end) if rest.starts_with(end) => (within, length) = (Within::Code, end.len()),
            _ => {}
        }
        filled += &rest[..length];
        rest = &rest[length..];
    }
    Ok(filled)
}

/// The word of a `{word}` or `${word}` that begins `text`, and what follows it.
fn placeholder(text: &str) -> Option<(&'static str, &str)> {
    let inside = text.strip_prefix('$').unwrap_or(text).strip_prefix('{')?;
    FOR_TABLE.into_iter().chain(FOR_COLUMN).find_map(|word| Some((word, inside.strip_prefix(word)?.strip_prefix('}')?)))
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn escaped(name: &str, quote: char, table: &SqlTable) -> String {
    let name = name.replace(quote, &format!("{quote}{quote}"));
    if table.has_backslash_escapes && quote != '`' { name.replace('\\', r"\\") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_a_name_wherever_it_stands() {
        let table = SqlTable { quote: '"', has_backslash_escapes: false, path: vec!["shop".into(), "Order".into()] };
        let fill = |sql| fill(sql, &table, Some(r#"it's "a""#));
        for (sql, filled) in [
            ("select ${property} from {object}", r#"select "it's ""a""" from "shop"."Order""#),
            (r#"'%{column}' from old.{table}, "{object}_log""#, r#"'%it''s "a"' from old."Order", "Order_log""#),
            ("-- it's {object}\n'{1,2}' /* ' */ {object}", "-- it's {object}\n'{1,2}' /* ' */ \"shop\".\"Order\""),
        ] {
            assert_eq!(fill(sql).unwrap(), filled);
        }
        assert!(fill("select 1 from {object}_log").is_err());
        assert!(super::fill("select {property}", &table, None).is_err());
    }
}
