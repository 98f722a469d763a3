//! Tells a merge conflict from values that look like its markers.
//!
//! A conflict is an opening, a divider and a closing marker, in that order, each at the start of a record and so
//! outside quotes. They may lie chunks apart, so this reads the file on its own. It runs only once an opening was seen.

use super::tokenizer::{Dialect, Tokenizer, certain_record_end};
use crate::error::Result;
use crate::source::format::chunks::{Chunks, USUAL_BYTES};
use crate::source::format::conflict::{Marker, unresolved};
use crate::source::format::text_input::TextInput;

pub(super) fn refuse_conflict(input: &TextInput, dialect: Dialect) -> Result<()> {
    let mut opening_line = None;
    let mut is_divided = false;
    let mut fields = Vec::new();
    for chunk in Chunks::new(input.stream()?, 1, USUAL_BYTES, |bytes| certain_record_end(bytes, dialect)) {
        let chunk = chunk?;
        let mut tokenizer = Tokenizer::new(&chunk.bytes, dialect);
        let mut start = 0;
        // An unclosed quote is reported, with its line, when the rows are read.
        while tokenizer.record(&mut fields, 1) == Ok(true) {
            match (Marker::starting(&chunk.bytes[start..]), opening_line) {
                (Some(Marker::Opening), None) => opening_line = Some(chunk.line_at(start)),
                (Some(Marker::Divider), Some(_)) => is_divided = true,
                (Some(Marker::Closing), Some(line)) if is_divided => return Err(unresolved(line)),
                _ => {}
            }
            fields.clear();
            start = tokenizer.position();
        }
    }
    Ok(())
}
