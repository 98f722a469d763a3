//! `layout_changed`.

use crate::detect::Context;
use crate::model::value::number::DecimalMark;
use crate::model::{Change, ChangeKind};
use crate::text::{printable, quoted};

pub(super) fn changed(context: &Context<'_>) -> Vec<Change> {
    let (Some(old), Some(new)) = (&context.old.detail.layout, &context.new.detail.layout) else { return Vec::new() };
    let mut differences = Vec::new();
    // A file that shows no sign of a property is no evidence that it changed.
    let mut compare = |what: &str, [old, new]: [Option<String>; 2]| {
        if let (Some(old), Some(new)) = (old, new)
            && old != new
        {
            differences.push(format!("{what} from {old} to {new}"));
        }
    };
    compare("the delimiter", [old, new].map(|layout| layout.delimiter.map(name_delimiter)));
    compare("the encoding", [old, new].map(|layout| Some(printable(&layout.encoding).into_owned())));
    compare("the decimal mark", [old, new].map(|layout| layout.decimal_mark.map(name_mark)));
    compare("thousands separators", [old, new].map(|layout| layout.grouped_digits.map(name_use)));
    if differences.is_empty() {
        return Vec::new();
    }
    vec![Change::of_dataset(ChangeKind::LayoutChanged, format!("The layout changed: {}", differences.join("; ")))]
}

fn name_delimiter(delimiter: char) -> String {
    if delimiter == '\t' { "a tab".into() } else { quoted(&delimiter.to_string()) }
}

fn name_mark(mark: DecimalMark) -> String {
    if mark == DecimalMark::Comma { "a comma".into() } else { "a point".into() }
}

fn name_use(is_used: bool) -> String {
    if is_used { "used".into() } else { "unused".into() }
}
