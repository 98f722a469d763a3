//! Writes out an invariant's shorthand, which leaves a condition as a filter has it.
//!
//! `0 < value <= list-price or = 2020-01-01` becomes `('0' < "total" and "total" <= "list-price") or "total" = '2020-01-01'`.
//! Every name and value is quoted, so each keeps its spelling. Whether the result is sound is for the parser to say.

use crate::contract::literal::Literal;
use crate::contract::{Contract, Field};
use crate::error::{Error, Result};
use crate::model::scope::Function;
use crate::text::{enclosed, nearest, quoted, suggestion};

pub(super) const FORMS: &str = "write >= 0, between 1 and 5, <= other_column, in ('a', 'b'), length <= 20 or matches '^[A-Z]+$', joined by and, or and not";
/// The column that stands for the clock.
pub(super) const NOW: &str = "now()";

const COMPARISONS: [&str; 8] = ["<=", ">=", "<>", "!=", "==", "=", "<", ">"];
/// With no subject before one of these, the value is meant.
const PREDICATES: [&str; 5] = ["between", "in", "like", "ilike", "is"];
const OTHER_KEYWORDS: [&str; 7] = ["and", "or", "not", "null", "true", "false", "escape"];
const DEEPEST_CALL: usize = 8;

#[derive(Clone, PartialEq)]
enum Piece {
    /// A column, a value or a call, as SQL.
    Operand(String),
    Comparison(&'static str),
    /// A keyword, a parenthesis, a comma, or `~`.
    Sign(&'static str),
}

struct Scanner<'a> {
    rest: &'a str,
    own: &'a Field,
    contract: &'a Contract,
    pieces: Vec<Piece>,
}

pub(super) fn expand(text: &str, own: &Field, contract: &Contract) -> Result<String> {
    let mut scanner = Scanner { rest: text.trim(), own, contract, pieces: Vec::new() };
    while !scanner.rest.is_empty() {
        scanner.piece()?;
    }
    Ok(without_chains(&scanner.pieces))
}

/// `a < b < c` becomes `(a < b and b < c)`.
fn without_chains(mut pieces: &[Piece]) -> String {
    let mut words = Vec::new();
    while let [first, rest @ ..] = pieces {
        let mut links = Vec::new();
        while let [Piece::Operand(left), Piece::Comparison(sign), Piece::Operand(right), ..] =
            &pieces[2 * links.len()..]
        {
            links.push(format!("{left} {sign} {right}"));
        }
        if links.len() > 1 {
            words.push(format!("({})", links.join(" and ")));
            pieces = &pieces[2 * links.len() + 1..];
            continue;
        }
        words.push(match first {
            Piece::Operand(sql) => sql.clone(),
            Piece::Comparison(sign) | Piece::Sign(sign) => (*sign).to_owned(),
        });
        pieces = rest;
    }
    words.join(" ")
}

impl<'a> Scanner<'a> {
    fn skip(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start();
    }

    /// Up to a space, a comparison or a quote. A column's name may hold any other sign.
    fn long_word(&self) -> &'a str {
        let ends = |(at, c): &(usize, char)| *at > 0 && (c.is_whitespace() || "<>=!'\"".contains(*c));
        &self.rest[..self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at)]
    }

    /// The same, but a parenthesis or a comma is a word by itself.
    fn word(&self) -> &'a str {
        let word = self.long_word();
        &word[..word.find(['(', ')', ',']).map_or(word.len(), |at| at.max(1))]
    }

    /// Whether a condition begins here.
    fn is_at_start(&self) -> bool {
        let before = self.pieces.iter().rfind(|piece| **piece != Piece::Sign("not"));
        matches!(before, None | Some(Piece::Sign("and" | "or" | "(")))
    }

    fn wants_operand(&self) -> bool {
        match self.pieces.last() {
            Some(Piece::Operand(_) | Piece::Sign(")" | "is" | "in" | "null" | "true" | "false")) => false,
            Some(Piece::Sign("not")) => self.is_at_start(),
            _ => true,
        }
    }

    fn supply_subject(&mut self) {
        if self.is_at_start() {
            self.pieces.push(Piece::Operand(enclosed(&self.own.name, '"')));
        }
    }

    fn piece(&mut self) -> Result<()> {
        if let Some(sign) = COMPARISONS.into_iter().find(|sign| self.rest.starts_with(sign)) {
            self.supply_subject();
            self.pieces.push(Piece::Comparison(if sign == "==" { "=" } else { sign }));
            self.skip(sign.len());
            return Ok(());
        }
        let word = self.word();
        let is = |keyword: &&str| word.eq_ignore_ascii_case(keyword);
        let names_a_column = self.wants_operand()
            && [word, self.long_word()].iter().any(|name| self.contract.field(name).is_some())
            && !(self.is_at_start() && ["between", "matches", "~"].iter().any(is));
        let keyword = PREDICATES.into_iter().chain(OTHER_KEYWORDS).chain(["matches", "~", "(", ")", ","]).find(is);
        match keyword.filter(|_| !names_a_column) {
            Some("matches" | "~") => {
                self.skip(word.len());
                self.pattern()?;
            }
            Some(keyword) if !(self.wants_operand() && matches!(keyword, "true" | "false")) => {
                if PREDICATES.contains(&keyword) {
                    self.supply_subject();
                }
                self.pieces.push(Piece::Sign(keyword));
                self.skip(word.len());
            }
            _ if self.wants_operand() => {
                let operand = self.operand(0)?;
                self.pieces.push(Piece::Operand(operand));
            }
            _ => {
                let cause =
                    format!("expected a comparison, 'and', 'or' or the end in the invariant, found {}", quoted(word));
                return Err(Error::usage(cause).advise(FORMS));
            }
        }
        Ok(())
    }

    /// What follows `matches`: a regular expression, in any quotes or in none.
    fn pattern(&mut self) -> Result<()> {
        let pattern = match self.quotation()? {
            Some((_, content)) => content,
            None if self.rest.is_empty() => {
                return Err(Error::usage("expected a pattern in the invariant, found its end").advise(FORMS));
            }
            None => {
                let word = self.long_word();
                self.skip(word.len());
                word.into()
            }
        };
        // SQL has `not x ~ y`, and no `x not ~ y`.
        if let [.., subject @ Piece::Operand(_), not @ Piece::Sign("not")] = &mut self.pieces[..] {
            std::mem::swap(subject, not);
        }
        self.supply_subject();
        self.pieces.extend([Piece::Sign("~"), Piece::Operand(enclosed(&pattern, '\''))]);
        Ok(())
    }

    /// The quote and the content, in which a doubled quote stands for one. `None` if no quote is next.
    fn quotation(&mut self) -> Result<Option<(char, String)>> {
        let mut characters = self.rest.char_indices().peekable();
        let Some((_, quote @ ('\'' | '"'))) = characters.next() else { return Ok(None) };
        let mut content = String::new();
        while let Some((at, c)) = characters.next() {
            if c == quote && characters.next_if(|(_, next)| *next == quote).is_none() {
                self.skip(at + 1);
                return Ok(Some((quote, content)));
            }
            content.push(c);
        }
        Err(Error::usage("a quote in the invariant is never closed").advise(FORMS))
    }

    /// `depth` counts the calls that it is inside.
    fn operand(&mut self, depth: usize) -> Result<String> {
        match self.quotation()? {
            Some(('"', name)) if self.contract.field(&name).is_none() => return Err(self.unknown_column(&name)),
            Some((quote, content)) => return Ok(enclosed(&content, quote)),
            None => {}
        }
        let (long_word, word) = (self.long_word(), self.word());
        let after = &self.rest[word.len()..];
        let is_call = after.starts_with('(');
        for word in if is_call { vec![long_word] } else { vec![long_word, word] } {
            if let Some(sql) = self.meaning(word) {
                self.skip(word.len());
                return Ok(sql);
            }
        }
        let is_typed_text =
            ["date", "timestamp"].contains(&word.to_lowercase().as_str()) && after.trim_start().starts_with('\'');
        if is_typed_text {
            self.skip(word.len());
            return self.operand(depth);
        }
        if is_call && depth < DEEPEST_CALL { self.call(word, depth) } else { Err(self.unknown_column(word)) }
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<String> {
        self.skip(name.len() + 1);
        let sql = if name.eq_ignore_ascii_case("now") {
            enclosed(NOW, '"')
        } else if let Some(function) = Function::ALL.iter().find(|function| function.name().eq_ignore_ascii_case(name))
        {
            format!("{}({})", function.name(), self.operand(depth + 1)?)
        } else {
            let error = Error::usage(format_args!("there is no function {}", quoted(name)));
            return Err(error.advise(suggestion(name, &Function::ALL.map(Function::name))));
        };
        if !self.rest.starts_with(')') {
            return Err(Error::usage(format_args!("expected ')' to end the call of {}", quoted(name))).advise(FORMS));
        }
        self.skip(1);
        Ok(sql)
    }

    /// A bare word is a number, flag or time if it can be, then a column, and only then a keyword.
    fn meaning(&self, word: &str) -> Option<String> {
        if Literal::new(word).is_typed() {
            return Some(enclosed(word, '\''));
        }
        if self.contract.field(word).is_some() {
            return Some(enclosed(word, '"'));
        }
        let value = enclosed(&self.own.name, '"');
        let own_length = format!("length({})", self.own.name.to_lowercase());
        match word.to_lowercase().as_str() {
            "value" => Some(value),
            "now" => Some(enclosed(NOW, '"')),
            word if ["length", "length(value)", own_length.as_str()].contains(&word) => {
                Some(format!("length({value})"))
            }
            _ => None,
        }
    }

    fn unknown_column(&self, name: &str) -> Error {
        let error =
            Error::usage(format_args!("the invariant names {}, which is no column of this contract", quoted(name)));
        match nearest(name, self.contract.column_names()) {
            Some(likely) => error.advise(format_args!("did you mean {}?", quoted(likely))),
            None => error.advise(FORMS),
        }
    }
}
