use crate::support::{Folder, Run};

#[cfg(not(feature = "duckdb"))]
#[test]
fn a_build_without_duckdb_says_how_to_get_one() {
    let folder = Folder::with_orders();
    folder.run("diff v1.csv v2.csv --engine duckdb").refused("duckdb-bundled");
    folder.run("diff v1.csv duckdb:///a.duckdb#t").refused("duckdb-bundled");
}

#[test]
fn pandas_is_the_default_engine_and_no_other_name_is() {
    let folder = Folder::with_orders();
    assert_eq!(folder.run("profile v1.csv -o - --engine pandas").json()["engine"], "polars");
    folder.run("profile v1.csv --engine spark").refused("duckdb-sketch");
}

#[test]
fn a_memory_limit_needs_a_unit_and_room_for_the_program() {
    let folder = Folder::with_orders();
    assert_eq!(folder.run("diff v1.csv v2.csv --memory-limit 0.25GiB").ok(), folder.run("diff v1.csv v2.csv").ok());
    folder.run("diff v1.csv v2.csv --memory-limit 400").refused("at least 200MB, with its unit");
    folder.run("diff v1.csv v2.csv --memory-limit plenty").refused("400MB or 8GB");
    Run::of(folder.command("profile v1.csv").env("DATASEMVER_MEMORY_LIMIT", "1MB")).refused("too little memory");
}

#[cfg(feature = "duckdb")]
mod with_duckdb {
    use datasemver::analyze;

    use crate::support::{Folder, Run, keyed, kinds};
    use crate::writers::{every_format, sample, sql};

    /// So wide that few values fit a column's tally, and the engine gets the rest.
    fn wide_pair() -> Folder {
        let folder = Folder::new();
        let padding: String = (0..300).map(|n| format!(",p{n}")).collect();
        for (name, changed) in [("a.csv", 0), ("b.csv", 1)] {
            let mut random = fastrand::Rng::with_seed(3);
            let row = |n: u32| {
                format!(
                    "{},{},{},w{}\n",
                    n - n % 500 / 499,
                    random.f64() + f64::from(changed * u32::from(n < 70)),
                    random.u64(..1 << 50),
                    random.u32(..9000)
                )
            };
            folder.write(
                name,
                format!("id,x,big,word{padding}\n{}", (0..12_000 + 9 * changed).map(row).collect::<String>()),
            );
        }
        folder
    }

    #[test]
    fn its_answers_are_the_same_and_it_leaves_nothing_behind() {
        let folder = wide_pair();
        std::fs::create_dir(folder.path("tmp")).unwrap();
        let mut command = folder.command("diff a.csv b.csv -k id --json --engine duckdb");
        let spilled =
            Run::of(command.env("TMPDIR", folder.path("tmp")).env("DATASEMVER_DUCKDB_MEMORY_LIMIT", "64MB")).ok();
        assert!(spilled == folder.run("diff a.csv b.csv -k id --json").ok());
        assert_eq!(std::fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
    }

    #[test]
    fn the_sketch_is_close_and_says_that_it_is_one() {
        let folder = wide_pair();
        let [exact, sketch] = ["polars", "duckdb-sketch"]
            .map(|engine| folder.run(&format!("profile a.csv -o - --engine {engine}")).json());
        let figure = |profile: &serde_json::Value, path: &str| {
            profile.pointer(&format!("/dataset/columns/{path}")).unwrap().as_f64().unwrap()
        };
        for (path, slack) in [
            ("x/quantiles/5", 0.002),
            ("x/mean", 1e-6),
            ("x/maximum", 0.0),
            ("x/cardinality", 0.03),
            ("big/cardinality", 0.0),
        ] {
            assert!((figure(&sketch, path) / figure(&exact, path) - 1.0).abs() <= slack, "{path}");
        }
        assert!(figure(&sketch, "x/cardinality") < 12_000.0 && sketch.to_string().contains("estimated"));
    }

    #[cfg(unix)]
    #[test]
    fn an_interruption_removes_the_spill_folder() {
        let folder = wide_pair();
        std::fs::create_dir(folder.path("tmp")).unwrap();
        let leftovers = || std::fs::read_dir(folder.path("tmp")).unwrap().count();
        let mut child = folder
            .command("diff a.csv b.csv --full --engine duckdb")
            .env("TMPDIR", folder.path("tmp"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while leftovers() == 0 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!((child.wait().unwrap().code(), leftovers()), (None, 0));
    }

    #[test]
    fn a_duckdb_file_is_a_source_that_reaches_nothing_else() {
        let folder = Folder::new();
        let others = every_format(&folder, &sample());
        let extra = format!(
            "CREATE TABLE tight (a INT NOT NULL); CREATE TABLE loose (a INT); CREATE VIEW outside AS FROM read_csv('{}')",
            others[0]
        );
        duckdb::Connection::open(folder.path("a.duckdb"))
            .unwrap()
            .execute_batch(&format!("{}; {extra}", sql("orders", &sample())))
            .unwrap();
        let table = |name: &str| format!("duckdb:///{}#{name}", folder.path("a.duckdb").display());
        for other in others {
            let report = analyze(other, table("orders"), &keyed(&["id"])).unwrap();
            assert!(report.findings().is_empty() && report.rows().unwrap().equal() == 50, "{report}");
        }
        assert_eq!(kinds(&analyze(table("tight"), table("loose"), &keyed(&[])).unwrap()), ["nullability_relaxed"]);
        folder.run("profile duckdb:///a.duckdb#outside").refused("disabled");
        folder.run("profile duckdb:///a.duckdb#order").refused("did you mean 'orders'");
        folder.run("profile duckdb:///a.db#orders").refused("not a DuckDB");
    }
}
