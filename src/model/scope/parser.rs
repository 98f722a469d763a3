//! From the text of a filter to its condition. `sqlparser` has the grammar, and whatever has no meaning here is refused.

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, InTarget, Spanned,
    UnaryOperator, Value,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::condition::{Condition, Operator, Test, TextPattern};
use super::operand::{ColumnName, Constant, Function, Operand};
use super::value_list::ValueList;
use crate::error::{Error, Result};
use crate::model::value::literal::Literal;
use crate::text::{quoted, suggestion};

const FORMS: &str =
    "write comparisons such as region = 'EU', joined by and, or and not; a name with spaces goes in \"…\"";

/// The syntax tree is walked recursively, and is no deeper than this. The values of a list do not count.
const MOST_TOKENS: usize = 1000;

/// The condition, and the columns that it names.
pub(super) fn parse(text: &str) -> Result<(Condition, Vec<ColumnName>)> {
    read(text, Reader { columns: Vec::new(), takes_regex: false })
}

impl Condition {
    /// It takes `column ~ 'regular expression'` too. A filter does not, since each database would read that its own way.
    pub fn parse_with_regex(text: &str) -> Result<(Self, Vec<ColumnName>)> {
        read(text, Reader { columns: Vec::new(), takes_regex: true })
    }
}

fn read(text: &str, mut reader: Reader) -> Result<(Condition, Vec<ColumnName>)> {
    let mut parser = Parser::new(&GenericDialect).with_tokens_with_locations(tokenize(text)?);
    let expression = parser.parse_expr().map_err(syntax_error)?;
    let next = parser.peek_token();
    if next.token != Token::EOF {
        let cause = format!("expected 'and', 'or' or the end, found {}", quoted(&next.token.to_string()));
        return Err(Error::usage(cause).at(place(next.span.start)).advise(FORMS));
    }
    Ok((reader.condition(&expression)?, reader.columns))
}

fn tokenize(text: &str) -> Result<Vec<TokenWithSpan>> {
    let mut tokens = Tokenizer::new(&GenericDialect, text).tokenize_with_location().map_err(|error| {
        Error::usage(error.message.to_lowercase()).at(place(error.location)).advise("close each quote that you open")
    })?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    let is_value = |token: &Token| matches!(token, Token::Comma | Token::Number(..) | Token::SingleQuotedString(_));
    if tokens.iter().filter(|token| !is_value(&token.token)).count() > MOST_TOKENS {
        return Err(Error::limit(format_args!("the filter has more than {MOST_TOKENS} words and signs"))
            .advise("put values in a list, as in id in (1, 2, 3)"));
    }
    // SQL has hundreds of keywords, and columns are called user, date, order or value.
    for index in 0..tokens.len() {
        let next = tokens.get(index + 1).map(|next| next.token.clone());
        if let Token::Word(word) = &mut tokens[index].token
            && !is_our_keyword(word.keyword, next.as_ref())
        {
            word.keyword = Keyword::NoKeyword;
        }
    }
    Ok(tokens)
}

fn is_our_keyword(keyword: Keyword, next: Option<&Token>) -> bool {
    use Keyword as K;
    match keyword {
        K::AND | K::OR | K::NOT | K::IN | K::BETWEEN | K::LIKE | K::ILIKE | K::IS | K::NULL | K::TRUE | K::FALSE => {
            true
        }
        K::DATE | K::TIMESTAMP | K::ESCAPE => matches!(next, Some(Token::SingleQuotedString(_))),
        _ => false,
    }
}

fn place(location: Location) -> String {
    match location.line {
        0 => "the filter".into(),
        1 => format!("character {} of the filter", location.column),
        line => format!("line {line}, character {} of the filter", location.column),
    }
}

/// The library gives the place only within its message: `Expected: …, found: … at Line: 1, Column: 9`.
fn syntax_error(error: ParserError) -> Error {
    let (ParserError::ParserError(message) | ParserError::TokenizerError(message)) = error else {
        return Error::limit("the filter is nested too deeply").advise("use fewer parentheses");
    };
    let (cause, numbers) = message.rsplit_once(" at Line: ").unwrap_or((&message, ""));
    let location = numbers
        .split_once(", Column: ")
        .and_then(|(line, column)| Some(Location { line: line.parse().ok()?, column: column.parse().ok()? }));
    let cause =
        cause.replacen("Expected:", "expected", 1).replace("found: EOF", "found its end").replace("found:", "found");
    Error::usage(cause).at(place(location.unwrap_or(Location::empty()))).advise(FORMS)
}

fn refuse(expression: &Expr, cause: &str) -> Error {
    let cause = format!("{} {cause}", quoted(&expression.to_string()));
    Error::usage(cause).at(place(expression.span().start)).advise(FORMS)
}

struct Reader {
    columns: Vec<ColumnName>,
    takes_regex: bool,
}

impl Reader {
    fn condition(&mut self, expression: &Expr) -> Result<Condition> {
        let negated_if = |negated: bool, condition: Condition| if negated { condition.negated() } else { condition };
        Ok(match expression {
            Expr::Nested(inner) => self.condition(inner)?,
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => self.condition(expr)?.negated(),
            Expr::BinaryOp { op: op @ BinaryOperator::And, .. } => Condition::All(self.chain(expression, op)?),
            Expr::BinaryOp { op: op @ BinaryOperator::Or, .. } => Condition::Any(self.chain(expression, op)?),
            Expr::BinaryOp { left, op, right } if let Some(operator) = comparison(op) => {
                self.compare(left, operator, right)?
            }
            Expr::Between { expr, negated, low, high } => {
                let bounds =
                    vec![self.compare(expr, Operator::AtLeast, low)?, self.compare(expr, Operator::AtMost, high)?];
                negated_if(*negated, Condition::All(bounds))
            }
            Expr::In { expr, target: InTarget::List(items), negated, .. } => {
                negated_if(*negated, self.list(expr, items)?)
            }
            Expr::Like { negated, any: false, expr, pattern, escape_char }
            | Expr::ILike { negated, any: false, expr, pattern, escape_char } => {
                let ignores_case = matches!(expression, Expr::ILike { .. });
                let pattern = like_pattern(pattern, escape_char.as_deref(), ignores_case)?;
                Condition::Test(Test::Matches { operand: self.subject(expr)?, pattern, negated: *negated })
            }
            Expr::BinaryOp { left, op: BinaryOperator::PGRegexMatch, right }
                if self.takes_regex
                    && let Some(pattern) = constant(right) =>
            {
                let pattern = TextPattern::regex(&pattern.literal.text)?;
                Condition::Test(Test::Matches { operand: self.subject(left)?, pattern, negated: false })
            }
            Expr::IsNull(inner) => Condition::Test(Test::IsNull { operand: self.subject(inner)?, negated: false }),
            Expr::IsNotNull(inner) => Condition::Test(Test::IsNull { operand: self.subject(inner)?, negated: true }),
            Expr::IsTrue(inner) => self.is_flag(inner, "true")?,
            Expr::IsFalse(inner) => self.is_flag(inner, "false")?,
            Expr::IsNotTrue(inner) => self.is_flag(inner, "true")?.negated(),
            Expr::IsNotFalse(inner) => self.is_flag(inner, "false")?.negated(),
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => self.equals_flag(expression, "true")?,
            Expr::Function(call) => {
                function_named(call)?;
                return Err(refuse(expression, "is no condition"));
            }
            _ => return Err(refuse(expression, "is no condition")),
        })
    }

    /// The parts of `a and b and c`, which is parsed as `(a and b) and c`.
    fn chain(&mut self, expression: &Expr, joint: &BinaryOperator) -> Result<Vec<Condition>> {
        let mut parts = Vec::new();
        let mut rest = expression;
        while let Expr::BinaryOp { left, op, right } = rest
            && op == joint
        {
            parts.push(&**right);
            rest = left;
        }
        parts.push(rest);
        parts.into_iter().rev().map(|part| self.condition(part)).collect()
    }

    fn compare(&mut self, left: &Expr, operator: Operator, right: &Expr) -> Result<Condition> {
        if is_null(left) || is_null(right) {
            self.subject(if is_null(left) { right } else { left })?;
            return Ok(Condition::Unknown);
        }
        let (left, operator, right) = if constant(left).is_some() && constant(right).is_none() {
            (right, operator.mirrored(), left)
        } else {
            (left, operator, right)
        };
        Ok(Condition::Test(Test::Compare { left: self.subject(left)?, operator, right: self.operand(right)? }))
    }

    fn list(&mut self, subject: &Expr, items: &[Expr]) -> Result<Condition> {
        let mut constants = Vec::new();
        for item in items.iter().filter(|item| !is_null(item)) {
            let not_constant = || refuse(item, "is no value").advise("a list holds numbers, or text in single quotes");
            constants.push(constant(item).ok_or_else(not_constant)?);
        }
        let list = Box::new(ValueList::new(constants));
        let test = Condition::Test(Test::In { operand: self.subject(subject)?, list, negated: false });
        Ok(if items.iter().any(is_null) { Condition::Any(vec![test, Condition::Unknown]) } else { test })
    }

    fn equals_flag(&mut self, subject: &Expr, flag: &str) -> Result<Condition> {
        let right = Operand::Constant(Constant { literal: Literal::new(flag), is_quoted: false });
        Ok(Condition::Test(Test::Compare { left: self.subject(subject)?, operator: Operator::Equal, right }))
    }

    /// Unlike `= true`, `is true` is false of a null, so its negation holds there.
    fn is_flag(&mut self, subject: &Expr, flag: &str) -> Result<Condition> {
        let has_value = Condition::Test(Test::IsNull { operand: self.subject(subject)?, negated: true });
        Ok(Condition::All(vec![has_value, self.equals_flag(subject, flag)?]))
    }

    /// An operand that depends on the row. One that does not is a name in the wrong quotes.
    fn subject(&mut self, expression: &Expr) -> Result<Operand> {
        if let Some(constant) = constant(expression) {
            return Err(Error::usage(format_args!("{} is a value, and no column", quoted(&constant.literal.text)))
                .at(place(expression.span().start))
                .advise("a column's name goes bare or in double quotes, and text in single ones"));
        }
        self.operand(expression)
    }

    fn operand(&mut self, expression: &Expr) -> Result<Operand> {
        if let Some(constant) = constant(expression) {
            return Ok(Operand::Constant(constant));
        }
        match expression {
            Expr::Nested(inner) => self.operand(inner),
            Expr::Identifier(name) => Ok(self.column(std::slice::from_ref(name))),
            Expr::CompoundIdentifier(names) => Ok(self.column(names)),
            Expr::Function(call) => {
                let function = function_named(call)?;
                let argument = only_argument(call).ok_or_else(|| refuse(expression, "must have one argument"))?;
                Ok(Operand::Call(function, Box::new(self.subject(argument)?)))
            }
            Expr::BinaryOp { .. } => Err(refuse(expression, "is a calculation, and a filter makes none")
                .advise("a date goes in quotes, as '2024-01-31', and a name with signs in double quotes")),
            _ => Err(refuse(expression, "is no column, value or known function")),
        }
    }

    /// The fields of a nested record are columns with dots in their names.
    fn column(&mut self, parts: &[Ident]) -> Operand {
        let name = parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".");
        if let Some(known) = self.columns.iter().position(|column| column.name == name) {
            return Operand::Column(known);
        }
        let start = parts.first().map_or(Location::empty(), |part| part.span.start);
        self.columns.push(ColumnName { name, other_name: None, place: place(start) });
        Operand::Column(self.columns.len() - 1)
    }
}

fn comparison(operator: &BinaryOperator) -> Option<Operator> {
    match operator {
        BinaryOperator::Lt => Some(Operator::Less),
        BinaryOperator::LtEq => Some(Operator::AtMost),
        BinaryOperator::Eq => Some(Operator::Equal),
        BinaryOperator::NotEq => Some(Operator::Unequal),
        BinaryOperator::GtEq => Some(Operator::AtLeast),
        BinaryOperator::Gt => Some(Operator::Greater),
        _ => None,
    }
}

fn is_null(expression: &Expr) -> bool {
    matches!(expression, Expr::Value(value) if value.value == Value::Null)
}

fn constant(expression: &Expr) -> Option<Constant> {
    let of = |text: &str, is_quoted| Some(Constant { literal: Literal::new(text), is_quoted });
    match expression {
        Expr::Nested(inner) => constant(inner),
        Expr::Value(value) => match &value.value {
            // The library takes `007`, `5.` and `.5`, which are no numbers in data.
            Value::Number(digits, _) => of(&digits.parse::<bigdecimal::BigDecimal>().ok()?.to_string(), false),
            Value::Boolean(flag) => of(&flag.to_string(), false),
            Value::SingleQuotedString(text) => of(text, true),
            _ => None,
        },
        Expr::TypedString(typed) if matches!(typed.data_type, DataType::Date | DataType::Timestamp(..)) => {
            of(&typed.value.value.clone().into_string()?, true)
        }
        Expr::UnaryOp { op: UnaryOperator::Plus, expr } => constant(expr).filter(is_unsigned_number),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            of(&format!("-{}", constant(expr).filter(is_unsigned_number)?.literal.text), false)
        }
        _ => None,
    }
}

fn is_unsigned_number(constant: &Constant) -> bool {
    !constant.is_quoted && constant.literal.text.starts_with(|first: char| first.is_ascii_digit())
}

fn like_pattern(pattern: &Expr, escape: Option<&Expr>, ignores_case: bool) -> Result<TextPattern> {
    let text_of = |expression: &Expr| match constant(expression) {
        Some(constant) if constant.is_quoted => Ok(constant.literal.text),
        _ => Err(refuse(expression, "is no text").advise("write a pattern in single quotes, as 'A%'")),
    };
    let mut escape_character = None;
    if let Some(escape) = escape {
        let character = text_of(escape)?.parse::<char>();
        escape_character = Some(character.map_err(|_| refuse(escape, "is not one character"))?);
    }
    TextPattern::like(&text_of(pattern)?, escape_character, ignores_case)
        .map_err(|error| error.at(place(pattern.span().start)))
}

fn function_named(call: &sqlparser::ast::Function) -> Result<Function> {
    let name = call.name.to_string();
    Function::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(&name)).ok_or_else(|| {
        Error::usage(format_args!("there is no function {}", quoted(&name)))
            .at(place(call.name.span().start))
            .advise(suggestion(&name, &Function::ALL.map(Function::name)))
    })
}

fn only_argument(call: &sqlparser::ast::Function) -> Option<&Expr> {
    let FunctionArguments::List(list) = &call.args else { return None };
    match list.args.as_slice() {
        [FunctionArg::Unnamed(FunctionArgExpr::Expr(argument))] => Some(argument),
        _ => None,
    }
}
