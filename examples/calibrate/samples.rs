//! Pairs of independent samples, whose rows do not align.

use std::fmt::Write;

use fastrand::Rng;

use crate::trials::{Failure, Trials, normal};

type Column = fn(&mut Rng) -> String;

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

fn majors(sides: [&[Column]; 2], rows: usize, trials: &mut Trials) -> Result<usize, Failure> {
    trials.count_majors(|random| Ok([table(sides[0], rows, random)?, table(sides[1], rows, random)?]))
}

pub fn print_tables(trials: &mut Trials) -> Result<(), Failure> {
    let count = trials.count;
    let mixed = |width: usize| MIXED.into_iter().cycle().take(width).collect::<Vec<_>>();

    println!(
        "| False majors in {count} | 20 rows | 100 rows | 500 rows | 2,000 rows |\n| --- | --- | --- | --- | --- |"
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
        let counts =
            [20, 100, 500, 2000].map(|rows| majors([&columns, &columns], rows, trials).map(|count| count.to_string()));
        println!("| {name} | {} |", counts.into_iter().collect::<Result<Vec<_>, _>>()?.join(" | "));
    }

    println!("\n| Change in 1 column of 20 | Rows | Called major in {count} |\n| --- | --- | --- |");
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
        println!("| {name} | {rows} | {} |", majors([&old, &new], rows, trials)?);
    }
    Ok(())
}
