//! The list of findings. Each kind is cut short on its own, so that a flood of one cannot hide another.

use anstyle::Style;
use hashbrown::HashMap;

use super::page::Page;
use super::style::{self, BOLD};
use crate::model::ChangeKind;
use crate::report::story::{Story, by_standing};
use crate::text::grouped;

pub(super) fn write_under_headings(page: &mut Page, stories: &[Story<'_>]) {
    for (standing, stories) in by_standing(stories) {
        page.heading(standing.title(), colour(&stories[0]));
        write(page, stories);
    }
}

pub(super) fn write(page: &mut Page, stories: &[Story<'_>]) {
    let mut counts = HashMap::new();
    for story in stories {
        let count = counts.entry(story.finding.change().kind).or_insert(0);
        *count += 1;
        if *count <= page.most_alike {
            page.tagged_bullet(colour(story), story.description(), &story.rule());
        }
    }
    for kind in ChangeKind::ALL {
        let left_out = page.left_out(counts.get(kind).copied().unwrap_or(0));
        if left_out > 0 {
            page.more(&format!("{} more of {kind}", grouped(left_out)));
        }
    }
}

fn colour(story: &Story<'_>) -> Style {
    match story.finding.severity() {
        Some(severity) => style::of_severity(Some(severity)),
        None => BOLD,
    }
}
