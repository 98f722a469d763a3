//! A place in a list, and the part of the list that is in sight.

use std::ops::Range;

#[derive(Debug, Clone, Copy, Default)]
pub struct Cursor {
    pub at: usize,
    top: usize,
    /// As last drawn.
    pub height: usize,
}

impl Cursor {
    pub fn step(&mut self, by: i64, length: usize) {
        self.at = (self.at as i64).saturating_add(by).clamp(0, length.saturating_sub(1) as i64) as usize;
    }

    /// Scrolls as little as keeps the selected item in sight.
    pub fn window(&mut self, length: usize, height: usize) -> Range<usize> {
        self.step(0, length);
        self.height = height;
        self.top = self.top.max((self.at + 1).saturating_sub(height)).min(self.at).min(length.saturating_sub(height));
        self.top..length.min(self.top + height)
    }

    /// For text, which has no selection: the cursor is the first line in sight.
    pub fn text_window(&mut self, length: usize, height: usize) -> Range<usize> {
        self.at = self.at.min(length.saturating_sub(height));
        self.top = self.at;
        self.height = height;
        self.top..length.min(self.top + height)
    }

    pub fn on_line(&self, line: usize) -> usize {
        self.top + line
    }
}
