//! Measures how often two samples of one population are called major, and how often real changes
//! are: `cargo run --release --example calibrate [TRIALS [SEED]]`.

use std::error::Error;
use std::fmt::Write;

use datasemver::{Options, Severity, analyze};
use fastrand::Rng;
use rayon::prelude::*;

type Column = fn(&mut Rng) -> String;
type Failure = Box<dyn Error + Send + Sync>;

/// A standard normal value, by the Box-Muller transform.
fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

fn day(first: i64, random: &mut Rng) -> String {
    (jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(first + random.i64(0..365))).to_string()
}

const CONTINUOUS: Column = |random| format!("{:.4}", 50.0 + 10.0 * normal(random));
const TIED: Column = |random| random.u8(1..=5).min(random.u8(1..=5)).to_string();
const SKEWED: Column = |random| format!("{:.2}", (3.0 + 2.0 * normal(random)).exp());
const MANY_LABELS: Column = |random| format!("label-{}", random.u8(..50));
const LONG_TAIL: Column = |random| format!("word-{:.0}", 1.0 / (1.0 - random.f64()));
const EVEN_FLAG: Column = |random| if random.bool() { "yes" } else { "no" }.into();
const DATES: Column = |random| day(0, random);
const MIXED: [Column; 7] = [CONTINUOUS, TIED, SKEWED, MANY_LABELS, LONG_TAIL, EVEN_FLAG, DATES];

fn table(columns: &[Column], rows: usize, random: &mut Rng) -> Result<String, Failure> {
    let mut text = (0..columns.len()).map(|index| format!("c{index}")).collect::<Vec<_>>().join(",");
    for _ in 0..rows {
        write!(text, "\n{}", columns.iter().map(|column| column(random)).collect::<Vec<_>>().join(","))?;
    }
    Ok(text + "\n")
}

/// In how many of the trials the bump is major.
fn majors(sides: [&[Column]; 2], rows: usize, trials: u64, seeds: &mut Rng) -> Result<usize, Failure> {
    let folder = tempfile::tempdir()?;
    let options = Options::default();
    let trial = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let paths = ["old", "new"].map(|side| folder.path().join(format!("{side}-{seed}.csv")));
        for (path, columns) in paths.iter().zip(sides) {
            std::fs::write(path, table(columns, rows, &mut random)?)?;
        }
        let bump = analyze(&paths[0], &paths[1], &options)?.bump();
        paths.iter().try_for_each(std::fs::remove_file)?;
        Ok(usize::from(bump == Some(Severity::Major)))
    };
    (0..trials).map(|_| seeds.u64(..)).collect::<Vec<_>>().into_par_iter().map(trial).sum()
}

fn main() -> Result<(), Failure> {
    let argument = |place, usual| std::env::args().nth(place).map_or(Ok(usual), |text| text.parse());
    let trials = argument(1, 1000)?;
    let mut seeds = Rng::with_seed(argument(2, 1)?);
    let mixed = |width: usize| MIXED.into_iter().cycle().take(width).collect::<Vec<_>>();

    println!(
        "| False majors in {trials} | 20 rows | 100 rows | 500 rows | 2,000 rows |\n| --- | --- | --- | --- | --- |"
    );
    let populations = [
        ("1 continuous column", vec![CONTINUOUS]),
        ("10 continuous columns", vec![CONTINUOUS; 10]),
        ("10 tied columns", vec![TIED; 10]),
        ("10 skewed columns", vec![SKEWED; 10]),
        ("10 columns of 50 labels", vec![MANY_LABELS; 10]),
        ("7 mixed columns", mixed(7)),
        ("200 mixed columns", mixed(200)),
    ];
    for (name, columns) in populations {
        let counts = [20, 100, 500, 2000]
            .map(|rows| majors([&columns, &columns], rows, trials, &mut seeds).map(|count| count.to_string()));
        println!("| {name} | {} |", counts.into_iter().collect::<Result<Vec<_>, _>>()?.join(" | "));
    }

    println!("\n| Change in 1 column of 20 | Rows | Called major in {trials} |\n| --- | --- | --- |");
    let changes: [(&str, usize, Column, Column); 5] = [
        ("Spread grown fortyfold, same mean", 500, CONTINUOUS, |random| {
            format!("{:.4}", 50.0 + 400.0 * normal(random))
        }),
        ("A label from even to 1 in 100", 500, EVEN_FLAG, |random| {
            if random.u8(..100) == 0 { "yes" } else { "no" }.into()
        }),
        ("A year of dates slid by half a year", 500, DATES, |random| day(182, random)),
        ("A shift of half a standard deviation", 2000, CONTINUOUS, |random| {
            format!("{:.4}", 55.0 + 10.0 * normal(random))
        }),
        ("The same shift", 500, CONTINUOUS, |random| format!("{:.4}", 55.0 + 10.0 * normal(random))),
    ];
    for (name, rows, before, after) in changes {
        let [old, new] = [before, after].map(|column| [mixed(19), vec![column]].concat());
        println!("| {name} | {rows} | {} |", majors([&old, &new], rows, trials, &mut seeds)?);
    }
    Ok(())
}
