//! Routine updates of generated histories, and the same updates with one fault planted. No option is given.

use std::fmt::Write;

use fastrand::Rng;

use crate::trials::{Failure, Trials, normal};

const STATUSES: [&str; 4] = ["paid", "paid", "pending", "refunded"];

#[derive(Clone)]
struct Row {
    day: i64,
    /// An order's number, or a series' name.
    name: String,
    status: String,
    amount: Option<f64>,
    count: u64,
}

struct Update {
    old: Vec<Row>,
    new: Vec<Row>,
    /// The new rows from this place on were added. In a snapshot there are none.
    first_added: usize,
}

impl Update {
    /// The old version has the days up to `last_old`. The new one has the later days too, and none before `first_new`.
    fn of_days(rows: Vec<Row>, last_old: i64, first_new: i64) -> Self {
        let old: Vec<Row> = rows.iter().filter(|row| row.day <= last_old).cloned().collect();
        let new: Vec<Row> = rows.into_iter().filter(|row| row.day >= first_new).collect();
        let first_added = new.partition_point(|row| row.day <= last_old);
        Self { old, new, first_added }
    }

    fn added(&mut self) -> &mut [Row] {
        &mut self.new[self.first_added..]
    }
}

fn status(random: &mut Rng) -> String {
    STATUSES[random.usize(..STATUSES.len())].into()
}

/// Orders, 10 to 50 a day. Their size has a trend, a season and a mood for each day.
fn orders(days: i64, random: &mut Rng) -> Vec<Row> {
    let (trend, phase) = (0.004 * normal(random), 6.0 * random.f64());
    let mut rows = Vec::new();
    for day in 0..days {
        let level = 3.5 + trend * day as f64 + 0.4 * (phase + day as f64 / 15.0).sin() + 0.1 * normal(random);
        for _ in 0..random.u8(10..=50) {
            let amount = Some((level + 0.6 * normal(random)).exp());
            let name = format!("A{}", 1000 + rows.len());
            rows.push(Row { day, name, status: status(random), amount, count: random.u64(1..9) });
        }
    }
    rows
}

/// Series whose sizes differ up to a thousandfold. Each has a random walk and a running total, and all share some shocks.
fn panel(series: usize, days: i64, random: &mut Rng) -> Vec<Row> {
    let mut states: Vec<(f64, u64, String)> =
        (0..series).map(|_| (2.0 + 7.0 * random.f64(), 0, status(random))).collect();
    let mut rows = Vec::new();
    for day in 0..days {
        let shock = 0.05 * normal(random);
        for (number, (level, total, status)) in states.iter_mut().enumerate() {
            *level += shock + 0.05 * normal(random);
            *total += (level.exp() * random.f64()) as u64;
            rows.push(Row {
                day,
                name: format!("site {number}"),
                status: status.clone(),
                amount: Some(level.exp()),
                count: *total,
            });
        }
    }
    rows
}

/// The latest day of a panel, and then one up to a week later.
fn snapshot(random: &mut Rng) -> Update {
    let rows = panel(100, 38, random);
    let [old, new] =
        [30, random.i64(31..38)].map(|day| rows.iter().filter(|row| row.day == day).cloned().collect::<Vec<_>>());
    Update { first_added: new.len(), old, new }
}

fn csv(rows: &[Row]) -> Result<String, Failure> {
    let mut text = String::from("day,name,status,amount,count\n");
    for row in rows {
        let day = jiff::civil::date(2025, 1, 1) + jiff::Span::new().days(row.day);
        let amount = row.amount.map(|amount| format!("{amount:.2}")).unwrap_or_default();
        writeln!(text, "{day},{},{},{amount},{}", row.name, row.status, row.count)?;
    }
    Ok(text)
}

type History = fn(&mut Rng) -> Update;

const HISTORIES: [(&str, History); 5] = [
    ("A day of orders", |random| Update::of_days(orders(61, random), 59, 0)),
    ("A month of orders", |random| Update::of_days(orders(90, random), 59, 0)),
    ("A day of a panel", |random| Update::of_days(panel(20, 61, random), 59, 0)),
    ("A window of orders", |random| Update::of_days(orders(67, random), 59, 7)),
    ("A snapshot", snapshot),
];

/// Which rows a fault needs.
#[derive(PartialEq)]
enum Needs {
    AnyRows,
    AddedRows,
}

type Fault = fn(&mut Update, &mut Rng);

fn scale(rows: &mut [Row], factor: f64) {
    for row in rows {
        row.amount = row.amount.map(|amount| amount * factor);
    }
}

const FAULTS: [(&str, Needs, Fault); 12] = [
    ("None: these are false alarms", Needs::AnyRows, |_, _| {}),
    ("Added amounts × 100", Needs::AddedRows, |update, _| scale(update.added(), 100.0)),
    ("Added amounts × 10", Needs::AddedRows, |update, _| scale(update.added(), 10.0)),
    ("Added amounts × 2.2", Needs::AddedRows, |update, _| scale(update.added(), 2.2)),
    ("Added amounts zeroed", Needs::AddedRows, |update, _| scale(update.added(), 0.0)),
    ("Added amounts emptied", Needs::AddedRows, |update, _| {
        update.added().iter_mut().for_each(|row| row.amount = None)
    }),
    ("Added labels in capitals", Needs::AddedRows, |update, _| {
        update.added().iter_mut().for_each(|row| row.status.make_ascii_uppercase());
    }),
    ("Added rows loaded twice", Needs::AddedRows, |update, _| update.new.extend_from_within(update.first_added..)),
    ("Two past days lost", Needs::AddedRows, |update, _| update.new.retain(|row| !(30..32).contains(&row.day))),
    ("All amounts × 100", Needs::AnyRows, |update, _| scale(&mut update.new, 100.0)),
    ("All amounts × 1.19", Needs::AnyRows, |update, _| scale(&mut update.new, 1.19)),
    ("All amounts on other rows", Needs::AnyRows, |update, random| {
        let mut amounts: Vec<_> = update.new.iter().map(|row| row.amount).collect();
        random.shuffle(&mut amounts);
        update.new.iter_mut().zip(amounts).for_each(|(row, amount)| row.amount = amount);
    }),
];

pub fn print_table(trials: &mut Trials) -> Result<(), Failure> {
    let names = HISTORIES.map(|(name, _)| name);
    println!("| Majors in {}, by fault | {} |\n|{}", trials.count, names.join(" | "), " --- |".repeat(names.len() + 1));
    for (name, needs, plant) in FAULTS {
        print!("| {name} |");
        for (_, history) in HISTORIES {
            if needs == Needs::AddedRows && history(&mut Rng::with_seed(0)).added().is_empty() {
                print!(" |");
                continue;
            }
            let majors = trials.count_majors(|random| {
                let mut update = history(random);
                plant(&mut update, random);
                Ok([csv(&update.old)?, csv(&update.new)?])
            })?;
            print!(" {majors} |");
        }
        println!();
    }
    Ok(())
}
