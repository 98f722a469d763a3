//! Learns the type of a list from its JSON, whichever format it came from.

use super::parser::{Fault, Parser, Scalar};
use crate::model::{DEEPEST_ITEM, ItemKind, ItemType};

/// Widens `known` until it holds this value too.
pub(crate) fn observe_items(text: &[u8], known: &mut ItemType) {
    if observe(&mut Parser::new(text), known, 0).is_err() {
        known.add_kind(ItemKind::Mixed);
    }
}

fn observe(parser: &mut Parser<'_>, known: &mut ItemType, depth: usize) -> Result<(), Fault> {
    if depth == DEEPEST_ITEM {
        return skip(parser);
    }
    match parser.peek() {
        Some(b'[') => observe_list(parser, known, depth),
        Some(b'{') => {
            known.add_kind(ItemKind::Struct);
            parser.sequence(b'}', |parser| match known.field(&String::from_utf8_lossy(&parser.key()?)) {
                Some(field) => observe(parser, field, depth + 1),
                None => skip(parser),
            })
        }
        _ => {
            known.add_kind(scalar_kind(parser)?);
            Ok(())
        }
    }
}

fn observe_list(parser: &mut Parser<'_>, known: &mut ItemType, depth: usize) -> Result<(), Fault> {
    known.add_kind(ItemKind::List);
    if known.kind != ItemKind::List {
        return skip(parser);
    }
    let item = known.item.get_or_insert_default();
    let mut length = 0;
    parser.sequence(b']', |parser| {
        length += 1;
        observe(parser, item, depth + 1)
    })?;
    if length > 0 {
        known.add_list(length);
    }
    Ok(())
}

fn scalar_kind(parser: &mut Parser<'_>) -> Result<ItemKind, Fault> {
    // JSON has no infinity, and this is how the canonical text spells one.
    if parser.eat_word(b"inf") || parser.eat_word(b"-inf") {
        return Ok(ItemKind::Number);
    }
    Ok(match parser.scalar()? {
        Scalar::Null => ItemKind::Null,
        Scalar::Bool(_) => ItemKind::Bool,
        Scalar::Number(_) => ItemKind::Number,
        Scalar::String(_) => ItemKind::String,
    })
}

fn skip(parser: &mut Parser<'_>) -> Result<(), Fault> {
    match parser.peek() {
        Some(b'[') => parser.sequence(b']', skip),
        Some(b'{') => parser.sequence(b'}', |parser| {
            parser.key()?;
            skip(parser)
        }),
        _ => scalar_kind(parser).map(drop),
    }
}
