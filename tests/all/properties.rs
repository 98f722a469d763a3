use datasemver::{Options, analyze};
use proptest::prelude::*;

use crate::support::{Folder, Run, assert_same, keyed, seeded};
use crate::writers::{any_orders, csv, every_format};

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn row_order_is_no_change((orders, shuffled) in any_orders().prop_flat_map(|orders| (Just(orders.clone()), Just(orders).prop_shuffle()))) {
        assert_same(&Folder::new().compare(csv(&orders), csv(&shuffled), &keyed(&["id"])));
    }

    #[test]
    fn another_format_is_no_change(orders in any_orders()) {
        let folder = Folder::new();
        let sources = every_format(&folder, &orders);
        // A workbook cannot tell 7.00 from 7.
        prop_assume!(orders.iter().any(|order| order.cents.is_some_and(|cents| cents % 100 != 0)));
        for source in &sources[1..] {
            assert_same(&analyze(&sources[0], source, &Options::default()).unwrap());
        }
    }
}

#[test]
fn the_count_of_threads_changes_no_byte() {
    let folder = Folder::new();
    for (name, seed) in [("a.csv", 1), ("b.csv", 2)] {
        let mut random = fastrand::Rng::with_seed(seed);
        let rows = (0..70_000).map(|_| {
            format!("{},{},w{},{}\n", random.u32(..60_000), random.f64(), random.u32(..300), "padding ".repeat(4))
        });
        folder.write(name, format!("id,x,word,filler\n{}", rows.collect::<String>()));
    }
    let report =
        |threads| Run::of(folder.command("diff a.csv b.csv -k id --json").env("RAYON_NUM_THREADS", threads)).ok();
    assert!(report("1") == report("5"));
}
