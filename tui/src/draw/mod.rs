//! Draws the state. Only what is in sight is built.

mod chart;
mod columns;
mod findings;
mod frame;
mod key_picker;
mod pages;
mod parts;
mod row;
mod rows;
mod rules;
mod screen;
