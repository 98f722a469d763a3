//! Reads an invariant such as `>= 0 and <= list_price`. It is never run as SQL.

use std::iter::Peekable;
use std::vec;

use super::{Condition, Invariant, Operator, Pattern, Term};
use crate::contract::Field;
use crate::contract::literal::Literal;
use crate::error::{Error, Result};
use crate::model::value::Family;
use crate::text::{nearest, quoted};

const FORMS: &str = "write >= 0, between 1 and 5, <= other_column, length <= 20 or matches '^[A-Z]+$', joined by and";

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    /// In single quotes.
    Text(String),
    /// In double quotes.
    Name(String),
    Operator(Operator),
}

struct Parser<'a> {
    tokens: Peekable<vec::IntoIter<Token>>,
    own: &'a Field,
    fields: &'a [Field],
    conditions: Vec<Condition>,
}

impl Invariant {
    pub(in crate::contract) fn parse(text: &str, own: &Field, fields: &[Field]) -> Result<Self> {
        let mut parser = Parser { tokens: tokenize(text)?.into_iter().peekable(), own, fields, conditions: Vec::new() };
        parser.condition()?;
        while parser.accept("and") {
            parser.condition()?;
        }
        match parser.tokens.peek() {
            None => Ok(Self { conditions: parser.conditions }),
            Some(_) => Err(parser.expected("'and' or the end")),
        }
    }
}

fn tokenize(text: &str) -> Result<Vec<Token>> {
    const OPERATORS: [(&str, Operator); 8] = [
        ("<=", Operator::AtMost),
        (">=", Operator::AtLeast),
        ("<>", Operator::Unequal),
        ("!=", Operator::Unequal),
        ("==", Operator::Equal),
        ("=", Operator::Equal),
        ("<", Operator::Less),
        (">", Operator::Greater),
    ];
    let mut tokens = Vec::new();
    let mut rest = text.trim();
    while let Some(first) = rest.chars().next() {
        let (token, length) = if let Some((sign, operator)) = OPERATORS.iter().find(|(sign, _)| rest.starts_with(sign))
        {
            (Token::Operator(*operator), sign.len())
        } else if first == '\'' || first == '"' {
            let (content, length) = unquote(rest, first)
                .ok_or_else(|| Error::usage("a quote in the invariant is never closed").advise(FORMS))?;
            (if first == '"' { Token::Name(content) } else { Token::Text(content) }, length)
        } else {
            let end = rest.find(|c: char| c.is_whitespace() || "<>=!'\"".contains(c)).unwrap_or(rest.len()).max(1);
            (Token::Word(rest[..end].into()), end)
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The content, in which a doubled quote stands for one, and the length with the quotes.
fn unquote(text: &str, quote: char) -> Option<(String, usize)> {
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = characters.next() {
        if c == quote && characters.next_if(|(_, next)| *next == quote).is_none() {
            return Some((content, at + 1));
        }
        content.push(c);
    }
    None
}

impl Parser<'_> {
    fn is_next(&mut self, keywords: &[&str]) -> bool {
        matches!(self.tokens.peek(), Some(Token::Word(word)) if keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword)))
    }

    fn accept(&mut self, keyword: &str) -> bool {
        self.is_next(&[keyword]) && self.tokens.next().is_some()
    }

    fn operator(&mut self) -> Option<Operator> {
        let Token::Operator(operator) = *self.tokens.peek()? else { return None };
        self.tokens.next().map(|_| operator)
    }

    fn expected(&mut self, wanted: &str) -> Error {
        let found = match self.tokens.peek() {
            None => "its end".into(),
            Some(Token::Word(text) | Token::Text(text) | Token::Name(text)) => quoted(text),
            Some(Token::Operator(operator)) => format!("'{operator}'"),
        };
        Error::usage(format_args!("expected {wanted} in the invariant, found {found}")).advise(FORMS)
    }

    fn condition(&mut self) -> Result<()> {
        let has_no_subject =
            matches!(self.tokens.peek(), Some(Token::Operator(_))) || self.is_next(&["between", "matches", "~"]);
        let mut left = if has_no_subject { Term::Value } else { self.term()? };
        if left == Term::Value && (self.accept("matches") || self.accept("~")) {
            let Some(Token::Word(pattern) | Token::Text(pattern) | Token::Name(pattern)) = self.tokens.next() else {
                return Err(self.expected("a pattern"));
            };
            self.conditions.push(Condition::Matches(Pattern::new(&pattern)?));
            return Ok(());
        }
        if self.accept("between") {
            let least = self.term()?;
            if !self.accept("and") {
                return Err(self.expected("'and'"));
            }
            let most = self.term()?;
            self.compare(left.clone(), Operator::AtLeast, least)?;
            return self.compare(left, Operator::AtMost, most);
        }
        let mut operator = Some(self.operator().ok_or_else(|| self.expected("a comparison"))?);
        while let Some(current) = operator {
            let right = self.term()?;
            self.compare(left, current, right.clone())?;
            left = right;
            operator = self.operator();
        }
        Ok(())
    }

    fn term(&mut self) -> Result<Term> {
        match self.tokens.next_if(|token| !matches!(token, Token::Operator(_))) {
            Some(Token::Text(text)) => Ok(Term::Literal(Literal::new(&text))),
            Some(Token::Name(name)) => self.column(&name).ok_or_else(|| self.unknown_column(&name)),
            Some(Token::Word(word)) => self.word(&word),
            _ => Err(self.expected("a value or a column")),
        }
    }

    /// A bare word is a number, flag or time if it can be, then a column, and only then a keyword.
    fn word(&self, word: &str) -> Result<Term> {
        let literal = Literal::new(word);
        if literal.is_typed() {
            return Ok(Term::Literal(literal));
        }
        if let Some(column) = self.column(word) {
            return Ok(column);
        }
        let own_length = format!("length({})", self.own.name.to_lowercase());
        match word.to_lowercase().as_str() {
            "value" => Ok(Term::Value),
            "now" | "now()" => Ok(Term::Now),
            "length" | "length(value)" => Ok(Term::Length),
            other if other == own_length => Ok(Term::Length),
            _ => Err(self.unknown_column(word)),
        }
    }

    fn column(&self, name: &str) -> Option<Term> {
        if name == self.own.name {
            return Some(Term::Value);
        }
        let field = self.fields.iter().find(|field| field.name == name)?;
        Some(Term::Column(field.name.clone()))
    }

    fn unknown_column(&self, name: &str) -> Error {
        let error =
            Error::usage(format_args!("the invariant names {}, which is no column of this contract", quoted(name)));
        match nearest(name, self.fields.iter().map(|field| field.name.as_str())) {
            Some(likely) => error.advise(format_args!("did you mean {}?", quoted(likely))),
            None => error.advise(FORMS),
        }
    }

    fn family(&self, term: &Term) -> Option<Family> {
        match term {
            Term::Value => self.own.family(),
            Term::Column(name) => self.fields.iter().find(|field| field.name == *name)?.family(),
            Term::Length => Some(Family::Number),
            Term::Now => Some(Family::Time),
            Term::Literal(_) => None,
        }
    }

    /// Keeps a literal on the right, and refuses what no row could meet.
    fn compare(&mut self, left: Term, operator: Operator, right: Term) -> Result<()> {
        let (left, operator, right) = match (&left, &right) {
            (Term::Literal(_), _) | (_, Term::Value) => (right, operator.mirrored(), left),
            _ => (left, operator, right),
        };
        let is_comparable = match (self.family(&left), &right) {
            _ if matches!(left, Term::Literal(_)) => false,
            (Some(family), Term::Literal(literal)) => literal.as_cell(family).is_some(),
            (family, _) => family.zip(self.family(&right)).is_none_or(|(left, right)| left == right),
        };
        if !is_comparable {
            return Err(Error::usage(format_args!("in the invariant, {left} cannot be compared with {right}"))
                .advise("compare a column with a value or a column of its own type"));
        }
        self.conditions.push(Condition::Compared(left, operator, right));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::DataType;

    fn parse(text: &str) -> Result<Invariant> {
        let fields = [("total", "bigint"), ("list price", "numeric"), ("status", "text")]
            .map(|(name, of)| Field { name: name.into(), data_type: DataType::parse(of).ok() });
        Invariant::parse(text, &fields[0], &fields)
    }

    #[test]
    fn every_spelling_of_a_range_is_the_same() {
        for text in [">=0 AND <=9", "between 0 and 9", "0 <= total <= 9", "value >= 0 and 9 >= total"] {
            assert_eq!(parse(text).unwrap().to_string(), "value >= 0 and value <= 9");
        }
        assert_eq!(
            parse(r#"<= "list price" and ~ 'it''s'"#).unwrap().to_string(),
            "value <= list price and value matches 'it's'"
        );
    }

    #[test]
    fn sql_and_nonsense_are_refused() {
        for text in
            ["", "!", "é", ">= 0; DROP TABLE t", "> 0 or < 9", "> 'abc'", "> status", "1 < 2", "matches '('", "> 'x"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
        assert_eq!(parse("< totl").unwrap_err().hint(), Some("did you mean 'total'?"));
    }

    #[test]
    fn a_tighter_bound_implies_a_looser_one() {
        let implies = |strong, weak| parse(strong).unwrap().implies(&parse(weak).unwrap(), Some(Family::Number));
        for (strong, weak) in [("> 0", ">= 0"), (">= 10", ">= 9"), ("between 1 and 5", "< 6"), ("= 3", "!= 4")] {
            assert!(implies(strong, weak) && !implies(weak, strong), "{strong}");
        }
    }
}
