//! JSON that is indented, but with each array of plain values on one line, so that a profile
//! stays small and a change to it reads well in a diff.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

pub(crate) fn to_json(value: &impl Serialize) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail, and every key of every map is a string.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut text, LineFormatter::default()));
    text.push(b'\n');
    String::from_utf8_lossy(&text).into_owned()
}

#[derive(Default)]
struct LineFormatter {
    /// For each open object or array, whether its members have lines of their own.
    open: Vec<bool>,
    /// What is about to be written is an element of an array.
    in_array: bool,
}

impl LineFormatter {
    fn new_line(&self, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        write!(out, "\n{:1$}", "", self.open.len() * 2)
    }

    fn close(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        if self.open.pop() == Some(true) {
            self.new_line(out)?;
        }
        self.in_array = false;
        out.write_all(bracket)
    }

    /// Starts a line for the next member, and so gives the closing bracket one too.
    fn break_line(&mut self, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        if let Some(is_multiline) = self.open.last_mut() {
            *is_multiline = true;
        }
        self.new_line(out)
    }
}

impl Formatter for LineFormatter {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open.push(false);
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.in_array = true;
        out.write_all(if first { b"" } else { b"," })
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        if std::mem::take(&mut self.in_array) {
            self.break_line(out)?;
        }
        self.open.push(false);
        out.write_all(b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b"," })?;
        self.break_line(out)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    /// JSON lets some characters through that a terminal would act on.
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        for piece in fragment.split_inclusive(char::is_control) {
            match piece.char_indices().next_back().filter(|(_, last)| last.is_control()) {
                Some((end, control)) => write!(out, "{}\\u{:04x}", &piece[..end], u32::from(control))?,
                None => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }
}
