//! Measures how often routine changes are called major, and how often real faults are:
//! `cargo run --release --example calibrate [samples|updates [TRIALS [SEED]]]`.

mod samples;
mod trials;
mod updates;

use trials::{Failure, Trials};

fn main() -> Result<(), Failure> {
    let number = |place, usual| std::env::args().nth(place).map_or(Ok(usual), |text| text.parse());
    let mut trials = Trials::new(number(2, 1000)?, number(3, 1)?);
    match std::env::args().nth(1).as_deref() {
        Some("samples") | None => samples::print_tables(&mut trials),
        Some("updates") => updates::print_table(&mut trials),
        Some(other) => Err(format!("there are no tables of {other:?}; name samples or updates").into()),
    }
}
