//! Test cases as JUnit's XML.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::cases::{Case, Outcome, Suite};
use crate::text::printable;

type Xml = Writer<Vec<u8>>;

pub(crate) fn render(suites: &[Suite]) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    // Writing to memory cannot fail.
    let _ = write_document(&mut xml, suites);
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn write_document(xml: &mut Xml, suites: &[Suite]) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let counts = counts(suites);
    xml.create_element("testsuites")
        .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    Ok(())
}

fn write_suite(xml: &mut Xml, suite: &Suite) -> io::Result<()> {
    let (name, counts) = (legal(&suite.name), counts(std::slice::from_ref(suite)));
    xml.create_element("testsuite")
        .with_attribute(("name", name.as_str()))
        .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(|xml| suite.cases.iter().try_for_each(|case| write_case(xml, &name, case)))?;
    Ok(())
}

fn write_case(xml: &mut Xml, suite: &str, case: &Case) -> io::Result<()> {
    let (name, message) = (legal(&case.name), legal(&case.message));
    let element = xml.create_element("testcase").with_attributes([("classname", suite), ("name", name.as_str())]);
    if case.outcome == Outcome::Passed && message.is_empty() {
        element.write_empty()?;
        return Ok(());
    }
    element.write_inner_content(|xml| {
        let cause = [("type", case.kind.as_str()), ("message", message.as_str())];
        // Some readers show only a failure's attribute, and others only its text.
        let text = BytesText::new(&message);
        match case.outcome {
            Outcome::Passed => xml.create_element("system-out").write_text_content(text)?,
            Outcome::Failed => xml.create_element("failure").with_attributes(cause).write_text_content(text)?,
            Outcome::Error => xml.create_element("error").with_attributes(cause).write_text_content(text)?,
            Outcome::Skipped => xml.create_element("skipped").with_attribute(cause[1]).write_empty()?,
        };
        Ok(())
    })?;
    Ok(())
}

fn counts(suites: &[Suite]) -> [(&'static str, String); 4] {
    let cases = || suites.iter().flat_map(|suite| &suite.cases);
    let with = |outcome| cases().filter(|case| case.outcome == outcome).count().to_string();
    [
        ("tests", cases().count().to_string()),
        ("failures", with(Outcome::Failed)),
        ("errors", with(Outcome::Error)),
        ("skipped", with(Outcome::Skipped)),
    ]
}

/// XML has no way to write most control characters, nor the two that are replaced here.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
