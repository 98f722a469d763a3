//! What calamine does not tell of a workbook's XML: where a table lies, and which cells of an ods are merged.

use std::io::BufReader;

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::archive::{Archive, Bytes};
use super::area::Area;
use super::decoder::call_decoder;
use crate::error::Result;

/// A named table of an xlsx.
pub(super) struct Table {
    /// Without its row of totals.
    pub area: Area,
    pub has_header: bool,
}

pub(super) fn find_table(archive: &Archive, name: &str) -> Result<Option<Table>> {
    let mut parts = archive.parts()?;
    let mut found = None;
    for index in 0..parts.len() {
        let path = parts.name_for_index(index).and_then(Result::ok).unwrap_or_default();
        if !path.contains("tables/") || !path.ends_with(".xml") {
            continue;
        }
        for_each_element(&mut parts, index, |element| {
            if element.local_name().as_ref() == "table"
                && attribute(element, "displayName").as_deref() == Some(name)
                && let Some(mut area) = attribute(element, "ref").and_then(|text| Area::parse(&text))
            {
                area.bottom = area.bottom.saturating_sub(count(element, "totalsRowCount").unwrap_or(0));
                found = Some(Table { area, has_header: count(element, "headerRowCount") != Some(0) });
            }
        })?;
    }
    Ok(found)
}

pub(super) fn merges_of_ods(archive: &Archive, sheet: &str) -> Result<Vec<Area>> {
    let mut parts = archive.parts()?;
    let Some(content) = parts.index_for_name("content.xml") else { return Ok(Vec::new()) };
    let mut merges = Vec::new();
    let mut is_in_sheet = false;
    let (mut row, mut next_row, mut column) = (0_u32, 0_u32, 0_u32);
    for_each_element(&mut parts, content, |element| match element.local_name().as_ref() {
        "table" => {
            is_in_sheet = attribute(element, "table:name").as_deref() == Some(sheet);
            next_row = 0;
        }
        "table-row" if is_in_sheet => {
            row = next_row;
            next_row = row.saturating_add(count(element, "table:number-rows-repeated").unwrap_or(1));
            column = 0;
        }
        "table-cell" | "covered-table-cell" if is_in_sheet => {
            let further = |name| count(element, name).unwrap_or(1).saturating_sub(1);
            let bottom = row.saturating_add(further("table:number-rows-spanned"));
            let right = column.saturating_add(further("table:number-columns-spanned"));
            if (bottom, right) != (row, column) {
                merges.push(Area { top: row, left: column, bottom, right });
            }
            column = column.saturating_add(count(element, "table:number-columns-repeated").unwrap_or(1));
        }
        _ => {}
    })?;
    Ok(merges)
}

fn for_each_element(parts: &mut ZipArchive<Bytes>, index: usize, mut visit: impl FnMut(&BytesStart<'_>)) -> Result<()> {
    let part = call_decoder(|| parts.by_index(index))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(part));
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let space = &mut buffer;
        match call_decoder(|| reader.read_event_into(space))? {
            Event::Start(element) | Event::Empty(element) => visit(&element),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = element.try_get_attribute(name).ok()??;
    Some(quick_xml::escape::unescape(&attribute.value).ok()?.into_owned())
}

fn count(element: &BytesStart<'_>, name: &str) -> Option<u32> {
    attribute(element, name)?.parse().ok()
}
