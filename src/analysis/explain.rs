//! The SQL that a comparison or a profile would run in a cluster. The cluster is asked only what the columns are.

use super::pipeline::{check_options, pair};
use super::placement::{executor_for, executor_for_one};
use super::{Options, Subject};
use crate::error::Result;
use crate::execution::Step;
use crate::model::value::Typing;
use crate::model::{ColumnProfile, Detail, Profile, Side};
use crate::source::{Dataset, Source};

pub(crate) fn explain_profile(source: &Source, options: &Options) -> Result<Vec<Step>> {
    let subject = Subject::open(source, &options.for_side(Side::New))?;
    let backend = options.start_engine()?;
    let executor = executor_for_one(&*backend, options)?;
    subject.data().map_or(Ok(Vec::new()), |dataset| executor.explain_profile(dataset))
}

pub(crate) fn explain_comparison([old, new]: [&Source; 2], options: &Options) -> Result<Vec<Step>> {
    check_options(old, new, options)?;
    let [mut old, mut new] = Subject::open_both([old, new], options)?;
    let backend = options.start_engine()?;
    let executor = executor_for([old.data_mut(), new.data_mut()], &*backend, options)?;
    let mut steps = Vec::new();
    for dataset in [old.data(), new.data()].into_iter().flatten() {
        steps.extend(executor.explain_profile(dataset)?);
    }
    if let (Some(old), Some(new)) = (old.data(), new.data())
        && let (Some(old_columns), Some(new_columns)) = (columns_of(old), columns_of(new))
    {
        let pairing = pair([&old_columns, &new_columns], options)?;
        steps.extend(executor.explain_alignment([old, new], &pairing, &options.rows)?);
    }
    Ok(steps)
}

/// A profile that has only names and types. `None` unless the dataset is in a cluster.
fn columns_of(dataset: &Dataset) -> Option<Profile> {
    let columns = dataset.in_cluster()?.columns.iter();
    Some(Profile {
        source: dataset.name().into(),
        engine: String::new(),
        data_version: None,
        rows: 0,
        columns: columns
            .map(|column| ColumnProfile::bare(column.name.clone(), column.logical.clone(), Typing::Declared, 0))
            .collect(),
        detail: Detail { format: dataset.format(), schema_only: true, ..Detail::default() },
        is_stored: false,
    })
}
