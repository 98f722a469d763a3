//! One spelling for all JSON of equal content, so that lists and objects compare as text.
//!
//! It has no spaces and one spelling of each number and string. Members are sorted, and null ones are left out.

use std::collections::BTreeMap;

use super::parser::{Fault, Parser, Scalar};
use crate::model::value::{Cell, LogicalType, number};

/// `None` if the text is no JSON.
pub(in crate::source) fn canonical(text: &[u8]) -> Option<Vec<u8>> {
    let mut parser = Parser::new(text);
    let mut out = Vec::with_capacity(text.len());
    write_value(&mut parser, &mut out).ok()?;
    if parser.peek().is_none() { Some(out) } else { None }
}

/// Writes the value that the parser has next.
pub(super) fn write_value(parser: &mut Parser<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
    match parser.peek() {
        Some(b'[') => {
            out.push(b'[');
            parser.sequence(b']', |parser| {
                write_value(parser, out)?;
                out.push(b',');
                Ok(())
            })?;
            close_list(out, b']');
        }
        Some(b'{') => {
            let mut members = BTreeMap::new();
            parser.sequence(b'}', |parser| {
                let key = parser.key()?;
                let mut value = Vec::new();
                write_value(parser, &mut value)?;
                members.insert(key.into_owned(), value);
                Ok(())
            })?;
            write_members(members, out);
        }
        _ => match parser.scalar()? {
            Scalar::Null => out.extend_from_slice(b"null"),
            Scalar::Bool(word) => out.extend_from_slice(word),
            Scalar::Number(digits) => write_number(digits, out),
            Scalar::String(text) => write_string(&text, out),
        },
    }
    Ok(())
}

fn write_number(digits: &[u8], out: &mut Vec<u8>) {
    let Some(number) = number::parse(digits) else {
        out.extend_from_slice(digits);
        return;
    };
    let spelled = Cell::number(&number).spell(&LogicalType::FLOAT64).unwrap_or_default();
    out.extend_from_slice(spelled.as_bytes());
}

/// Ends a list whose every item was followed by a comma.
pub(in crate::source) fn close_list(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

pub(in crate::source) fn write_members(members: BTreeMap<Vec<u8>, Vec<u8>>, out: &mut Vec<u8>) {
    out.push(b'{');
    for (key, value) in members.into_iter().filter(|(_, value)| value != b"null") {
        write_string(&key, out);
        out.push(b':');
        out.extend(value);
        out.push(b',');
    }
    close_list(out, b'}');
}

pub(in crate::source) fn write_string(text: &[u8], out: &mut Vec<u8>) {
    // Writing a string to memory cannot fail.
    let _ = serde_json::to_writer(out, &String::from_utf8_lossy(text));
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn equal_content_is_equal_text() {
        let text =
            canonical(br#"[ {"b": 1.50, "a": "\u00e9", "c": null}, 7.0, [], 12345678901234567890123 ]"#).unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), r#"[{"a":"é","b":1.5},7,[],12345678901234567890123]"#);
    }

    #[test]
    fn malformed_json_has_no_canonical_form() {
        for text in ["[1,]", "[01]", "[1.]", "{'a':1}", "[\"a", "[tru]", "[1] x", "[\"\\"] {
            assert_eq!(canonical(text.as_bytes()), None, "{text}");
        }
    }
}
