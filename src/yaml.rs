//! YAML documents as trees that know their lines, so that every error can name one.

use hashbrown::HashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, suggestion};

const DEEPEST: usize = 32;
/// Aliases can repeat one another, so a short file could stand for billions of values.
const MOST_WEIGHT: usize = 4_000_000;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub line: u64,
    pub value: Value,
    kind: ErrorKind,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    /// As written: `no` and `007` stay text until a reader asks for a boolean or a number.
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// Every error from the document and its nodes is of `kind`.
pub(crate) fn parse(text: &str, kind: ErrorKind) -> Result<Node> {
    let mut builder = Builder { kind, open: Vec::new(), anchors: HashMap::new(), weight: 0, root: None };
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Error::new(kind, format_args!("not valid YAML: {}", error.info()))
                .on_line(error.marker().line() as u64)
                .advise("indent with spaces, and quote names that hold a colon or a bracket")
        })?;
        builder.accept(event, span.start.line() as u64)?;
    }
    Ok(builder.root.unwrap_or(Node { line: 1, value: Value::Null, kind }))
}

struct Builder {
    kind: ErrorKind,
    open: Vec<Collection>,
    anchors: HashMap<usize, (Node, usize)>,
    weight: usize,
    root: Option<Node>,
}

struct Collection {
    line: u64,
    anchor: usize,
    weight_before: usize,
    items: Vec<Node>,
}

impl Builder {
    fn accept(&mut self, event: Event<'_>, line: u64) -> Result<()> {
        let kind = self.kind;
        let refuse = |cause: &str| Error::new(kind, cause).on_line(line);
        let (node, anchor, weight_before) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push(Collection { line, anchor, weight_before: self.weight, items: Vec::new() });
                return if self.open.len() > DEEPEST {
                    Err(refuse("it is nested more than 32 levels deep"))
                } else {
                    Ok(())
                };
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(done) = self.open.pop() else { return Ok(()) };
                let value = if event == Event::SequenceEnd { Value::List(done.items) } else { mapping(done.items)? };
                (Node { line: done.line, value, kind }, done.anchor, done.weight_before)
            }
            Event::Scalar(text, style, anchor, _) => {
                let is_null = style == ScalarStyle::Plain && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                let before = self.weight;
                self.weight += text.len() / 32;
                (
                    Node { line, value: if is_null { Value::Null } else { Value::Scalar(text.into_owned()) }, kind },
                    anchor,
                    before,
                )
            }
            Event::Alias(id) => {
                let (node, weight) =
                    self.anchors.get(&id).cloned().ok_or_else(|| refuse("an alias stands inside its own anchor"))?;
                self.weight += weight;
                (node, 0, 0)
            }
            _ => return Ok(()),
        };
        self.weight += 1;
        if self.weight > MOST_WEIGHT {
            return Err(refuse("it expands to millions of values").advise("use fewer aliases"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.weight - weight_before));
        }
        match (self.open.last_mut(), &self.root) {
            (Some(parent), _) => parent.items.push(node),
            (None, None) => self.root = Some(node),
            (None, Some(_)) if matches!(node.value, Value::Null) => {}
            (None, Some(_)) => {
                return Err(node.error("a second document begins").advise("keep one document in a file"));
            }
        }
        Ok(())
    }
}

fn mapping(items: Vec<Node>) -> Result<Value> {
    let (mut items, mut entries, mut seen) = (items.into_iter(), Vec::new(), hashbrown::HashSet::new());
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        if !seen.insert(key.text()?.to_owned()) {
            return Err(key
                .error(format_args!("{} appears twice", quoted(key.text()?)))
                .advise("merge the two into one"));
        }
        entries.push((key, value));
    }
    Ok(Value::Map(entries))
}

impl Node {
    pub fn new(line: u64, value: Value, kind: ErrorKind) -> Self {
        Self { line, value, kind }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.kind, cause).on_line(self.line)
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = match &self.value {
            Value::Null => "nothing".into(),
            Value::Scalar(text) => quoted(text),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a mapping".into(),
        };
        self.error(format_args!("expected {wanted}, found {found}"))
    }

    pub fn text(&self) -> Result<&str> {
        if let Value::Scalar(text) = &self.value { Ok(text) } else { Err(self.expected("a name")) }
    }

    pub fn number(&self) -> Result<f64> {
        let number = self.text().ok().and_then(|text| text.parse().ok());
        number.filter(|number: &f64| number.is_finite()).ok_or_else(|| self.expected("a number"))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text().map(str::to_lowercase).as_deref() {
            Ok("true" | "yes") => Ok(true),
            Ok("false" | "no") => Ok(false),
            _ => Err(self.expected("true or false").advise("write one of the two")),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// What a mapping holds under `key`, unless that is nothing.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.entries().ok()?.iter().find(|(name, _)| name.text().is_ok_and(|name| name == key));
        entry.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// One line that is equal for equal content, however that was laid out or described.
    pub fn to_flow(&self) -> String {
        match &self.value {
            Value::Null => "null".into(),
            Value::Scalar(text) => format!("{text:?}"),
            Value::List(items) => format!("[{}]", items.iter().map(Self::to_flow).collect::<Vec<_>>().join(",")),
            Value::Map(entries) => {
                let meant = entries.iter().filter(|(key, _)| !key.text().is_ok_and(|key| key == "description"));
                let mut entries: Vec<_> =
                    meant.map(|(key, value)| format!("{}:{}", key.to_flow(), value.to_flow())).collect();
                entries.sort();
                format!("{{{}}}", entries.join(","))
            }
        }
    }

    /// Nothing reads as an empty list.
    pub fn list(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Null => Ok(&[]),
            _ => Err(self.expected("a list").advise("write [a, b], or one item on each line after a dash")),
        }
    }

    /// Nothing reads as an empty mapping.
    pub fn entries(&self) -> Result<&[(Node, Node)]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.expected("a mapping").advise("write name: value")),
        }
    }

    /// The values under `names`, in that order. Any other key is an unknown `noun`.
    pub fn fields<const N: usize>(&self, noun: &str, names: [&str; N]) -> Result<[Option<&Node>; N]> {
        let mut found = [None; N];
        for (key, value) in self.entries()? {
            let name = key.text()?;
            let unknown =
                || key.error(format_args!("unknown {noun} {}", quoted(name))).advise(suggestion(name, &names));
            found[names.iter().position(|known| *known == name).ok_or_else(unknown)?] = Some(value);
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(text: &str) -> String {
        parse(text, ErrorKind::Rules).unwrap_err().to_string()
    }

    #[test]
    fn a_repeated_key_would_drop_the_first_and_is_refused() {
        assert_eq!(failure("a: 1\nb: 2\na: 3\n"), "line 3: 'a' appears twice");
    }

    #[test]
    fn aliases_cannot_multiply_without_bound() {
        let levels: String =
            (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "))).collect();
        assert!(failure(&format!("a0: &a0 {}\n{levels}", "x".repeat(9000))).contains("millions of values"));
    }
}
