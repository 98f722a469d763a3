//! Differing rows are traced to where they concentrate, and to nowhere if they do not.

use serde_json::{Value, json};

use crate::support::Folder;

#[derive(Clone)]
struct Order {
    id: usize,
    region: &'static str,
    channel: &'static str,
    month: u32,
    day: u32,
    hour: u32,
    amount: u32,
    release: u32,
}

fn orders(count: usize, seed: u64) -> Vec<Order> {
    let mut random = fastrand::Rng::with_seed(seed);
    let order = |id| Order {
        id,
        region: ["EU", "US", "JP", ""][random.usize(..4)],
        channel: ["web", "shop", "phone"][random.usize(..3)],
        month: random.u32(1..=6),
        day: random.u32(1..=9),
        hour: random.u32(..24),
        amount: random.u32(1000..9000),
        release: 1,
    };
    (0..count).map(order).collect()
}

fn csv(orders: &[Order]) -> String {
    let mut text = String::from("id,region,currency,channel,at,amount,release\n");
    for Order { id, region, channel, month, day, hour, amount, release } in orders {
        let currency = region.to_lowercase();
        text +=
            &format!("{id},{region},{currency},{channel},2025-0{month}-0{day} {hour:02}:00:00,{amount},{release}\n");
    }
    text
}

fn raised(orders: &[Order], by: u32, mut is_chosen: impl FnMut(&Order) -> bool) -> Vec<Order> {
    let raise = |order: &Order| Order { amount: order.amount + if is_chosen(order) { by } else { 0 }, ..order.clone() };
    orders.iter().map(raise).collect()
}

fn count(orders: &[Order], is_chosen: impl Fn(&Order) -> bool) -> usize {
    orders.iter().filter(|order| is_chosen(order)).count()
}

fn folder_with(old: &[Order], new: &[Order]) -> Folder {
    let folder = Folder::new();
    folder.write("old.csv", csv(old));
    folder.write("new.csv", csv(new));
    folder
}

/// The kind, column, value and rows of each.
fn segments(old: &[Order], new: &[Order], options: &str) -> Value {
    let report = folder_with(old, new).run(&format!("diff old.csv new.csv --json {options}")).json();
    let found = report["rows"]["segments"].as_array().unwrap().iter();
    found.map(|found| json!([found["kind"], found["column"], found["value"], found["rows"]])).collect()
}

#[test]
fn a_region_is_named_once_with_its_exact_count() {
    // More rows change than the sample of them holds.
    let old = orders(6000, 1);
    let new = raised(&old, 5, |order| order.region == "EU" || order.id.is_multiple_of(20));
    let rows = count(&old, |order| order.region == "EU");
    assert_eq!(segments(&old, &new, "-k id"), json!([["changed", "region", "EU", rows]]));
    assert_eq!(segments(&old, &new, "-k id --exclude region"), json!([["changed", "currency", "eu", rows]]));
    assert_eq!(segments(&old, &new, "-k id --exclude region --exclude currency"), json!([]));
}

#[test]
fn nulls_days_months_and_two_columns_at_once_are_segments() {
    let old = orders(2000, 2);
    let check = |is_chosen: fn(&Order) -> bool, expected: &[(&str, Value)]| {
        let rows = count(&old, is_chosen);
        let expected: Value = expected.iter().map(|(column, value)| json!(["changed", column, value, rows])).collect();
        assert_eq!(segments(&old, &raised(&old, 5, is_chosen), "-k id"), expected);
    };
    check(|order| order.region.is_empty(), &[("region", Value::Null)]);
    check(|order| order.month == 3, &[("at", json!("2025-03"))]);
    check(|order| (order.month, order.day) == (3, 4), &[("at", json!("2025-03-04"))]);
    check(
        |order| (order.region, order.channel) == ("JP", "web"),
        &[("region", json!("JP")), ("channel", json!("web"))],
    );
}

#[test]
fn removed_and_added_rows_are_traced_with_or_without_a_key() {
    let all = orders(900, 3);
    let some: Vec<_> = all.iter().filter(|order| order.channel != "web").cloned().collect();
    let rows = all.len() - some.len();
    for options in ["-k id", "--full"] {
        assert_eq!(segments(&all, &some, options), json!([["removed", "channel", "web", rows]]));
        assert_eq!(segments(&some, &all, options), json!([["added", "channel", "web", rows]]));
    }
}

#[test]
fn edits_that_are_spread_at_random_give_no_segment() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(1000 + seed);
        let all = orders(random.usize(20..600), seed);
        let [removed, added, changed] = [(); 3].map(|()| random.f64().powi(3));
        let old: Vec<_> = all.iter().filter(|_| random.f64() >= added * 0.9).cloned().collect();
        let mut new = raised(&all, 5, |_| random.f64() < changed);
        new.retain(|_| random.f64() >= removed * 0.9);
        assert_eq!(segments(&old, &new, "-k id"), json!([]), "seed {seed}");
    }
}

#[test]
fn a_new_value_explains_nothing() {
    let all = orders(900, 4);
    let moved =
        |order: &Order| Order { region: if order.id.is_multiple_of(9) { "UK" } else { order.region }, ..order.clone() };
    assert_eq!(segments(&all, &all.iter().map(moved).collect::<Vec<_>>(), "-k id"), json!([]));
    // The added rows have the new stamp, as all others do.
    let stamped: Vec<_> = all.iter().map(|order| Order { release: 2, ..order.clone() }).collect();
    assert_eq!(segments(&all[..800], &stamped, "-k id"), json!([]));
}

#[test]
fn changed_rows_are_set_against_the_rows_that_could_have_changed() {
    let old = orders(3000, 5);
    let scattered = raised(&old, 50, |order| order.id.is_multiple_of(7));
    // Only one channel is left.
    let left: Vec<_> = scattered.iter().filter(|order| order.channel == "web").cloned().collect();
    assert!(segments(&old, &left, "-k id").as_array().unwrap().iter().all(|found| found[0] != "changed"));
    // Only one month is in the window.
    assert_eq!(segments(&old, &scattered, "-k id --cursor at --bounded 10d"), json!([]));

    // Most rows are of one channel, and those are equal only within the tolerance.
    let mostly_web =
        |order: &Order| Order { channel: if order.id.is_multiple_of(4) { "shop" } else { "web" }, ..order.clone() };
    let old: Vec<_> = old.iter().map(mostly_web).collect();
    let noisy = raised(&raised(&old, 50, |order| order.id.is_multiple_of(7)), 1, |order| order.channel == "web");
    assert_eq!(segments(&old, &noisy, "-k id --abs-tolerance amount=2"), json!([]));
}

#[test]
fn every_form_of_the_report_tells_the_segment() {
    let in_turn = |order: Order| Order { region: ["<EU>", "US", "JP"][order.id % 3], ..order };
    let old: Vec<_> = orders(300, 6).into_iter().map(in_turn).collect();
    let folder = folder_with(&old, &raised(&old, 5, |order| order.id.is_multiple_of(3)));
    for (format, value) in [("text", "'<EU>'"), ("markdown", "'&lt;EU&gt;'"), ("html", "&#39;&lt;EU&gt;&#39;")] {
        let report = folder.run(&format!("diff old.csv new.csv -k id --format {format}")).ok();
        let line = format!("All 100 changed rows have region = {value}, against 33.3% of all rows");
        assert!(report.contains(&line), "{report}");
    }
}
