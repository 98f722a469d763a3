//! Draws the state. Only what is in sight is built.

mod cells;
mod chart;
mod columns;
mod findings;
mod frame;
mod history;
mod key_picker;
mod listing;
mod overview;
mod pages;
mod parts;
mod row;
mod rows;
mod rules;
mod screen;
mod table_layout;
mod tally;
