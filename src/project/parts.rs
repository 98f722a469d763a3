//! Finds each sheet or member of two files whose parts are listed already. They are paired by name.

use super::batch::{Batch, Data, Job, JobSide};
use super::dataset_settings::Settings;
use crate::Rules;
use crate::source::Parts;

pub(crate) fn find([old, new]: [&Parts; 2], rules: &Rules) -> Batch {
    let mut batch = Batch { from: old.whole.to_string(), to: new.whole.to_string(), ..Batch::default() };
    let added = new.names.iter().filter(|name| !old.has(name));
    for name in old.names.iter().chain(added) {
        let [old, new] = [old, new].map(|parts| {
            let home = parts.source(name);
            JobSide { data: parts.has(name).then(|| Data::At(home.clone())), home }
        });
        batch.jobs.push(Job {
            path: name.clone(),
            renamed_from: None,
            settings: Settings::under(rules),
            base_settings: None,
            primary_keys: None,
            sidecar: None,
            old,
            new,
            notes: Vec::new(),
        });
    }
    batch
}
