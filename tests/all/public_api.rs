//! Uses every public item as an outside program would. What is on main is released, so a line here
//! is only ever added: if one stops compiling, somebody's program has stopped too.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use datasemver::{
    Change, ChangeKind, DateOrder, DecimalMark, DifferingRow, Engine, Error, ErrorKind, Finding, InputFormat,
    MemoryLimit, Options, Profile, Progress, ReadOptions, Report, Result, RowDiff, RowFilter, RowKind, RowOptions,
    Rules, Severity, Source, Tolerance, Update, UpdateKind, Version, Window, analyze, compare, profile,
};

use crate::support::Folder;

const OLD: &str = "id,amount,day\n1,1.5,2025-01-01\n2,2.5,2025-01-02\n3,3.5,2025-01-03\n";
const NEW: &str = "id,amount,day,note\n1,1.5,2025-01-01,a\n2,9.5,2025-01-02,b\n4,4.5,2025-01-04,c\n";

#[test]
fn the_types_keep_their_traits() {
    fn common<T: Debug + Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn choice<T: Copy + Eq>() {}
    fn ordered<T: Copy + Ord + Hash + Display + FromStr<Err = Error> + serde::Serialize>() {}
    fn parsed<T: FromStr<Err = Error> + Display>() {}
    fn defaulted<T: Default>() {}
    fn comparable<T: PartialEq>() {}
    fn serialized<T: serde::Serialize>() {}
    fn key<T: Hash + Eq + Display>() {}
    fn error<T: std::error::Error + From<std::io::Error>>() {}
    macro_rules! each {
        ($bound:ident: $($of:ty),+) => { $($bound::<$of>();)+ };
    }
    each!(common: Change, ChangeKind, DateOrder, DecimalMark, DifferingRow, Engine, Error, ErrorKind, Finding);
    each!(common: InputFormat, Options, Profile, Progress, ReadOptions, Report, RowDiff, RowFilter, RowKind);
    each!(common: RowOptions, Rules, Severity, Source, Tolerance, Version, Window);
    each!(choice: ChangeKind, DateOrder, DecimalMark, Engine, ErrorKind, InputFormat, RowFilter, RowKind);
    each!(ordered: Severity, Version);
    each!(parsed: Engine, Window);
    each!(defaulted: Engine, Options, Progress, ReadOptions, RowFilter, RowOptions, Rules, Version);
    each!(comparable: Change, DifferingRow, Finding, Rules);
    each!(serialized: Change, ChangeKind, DecimalMark);
    each!(key: ChangeKind);
    each!(error: Error);
    each!(common: Update, UpdateKind);
    each!(choice: UpdateKind);
    each!(parsed: UpdateKind);
    each!(comparable: Update);
    each!(common: MemoryLimit);
    each!(parsed: MemoryLimit);
    each!(defaulted: MemoryLimit);
    each!(comparable: MemoryLimit);
    each!(serialized: UpdateKind);
    each!(key: UpdateKind);
    assert!(Severity::Patch < Severity::Minor && Severity::Minor < Severity::Major);
}

#[test]
fn the_enums_keep_their_variants() {
    use ChangeKind::*;
    #[rustfmt::skip]
    let kinds = [
        ColumnRemoved, ColumnAdded, ColumnRenamed, ColumnsSwapped, ColumnsReordered, TypeChangedIncompatible,
        TypeChangedCompatible, NullabilityRelaxed, FormatChanged, RowCountIncreased, RowCountDecreased,
        NullsIntroduced, NullsFixed, NewCategoryAdded, CategoryRemoved, CategoryBalanceShift, DistributionShift,
        ValuesRescaled, OutliersIntroduced, PeriodExtended, MinorStatChange, CardinalityChanged, UniquenessLost,
        ValuesChanged, RowsModified, RowsReplaced, RowsCleaned, LayoutChanged, RequiredColumnAdded,
        GuaranteeWithdrawn, GuaranteeAdded,
    ];
    // A program may have stored a kind's place, so new kinds go at the end.
    assert_eq!(ChangeKind::ALL[..kinds.len()], kinds);
    let id: &'static str = ColumnRemoved.id();
    assert_eq!(id, "column_removed");

    use ErrorKind::*;
    let errors = [NotFound, Io, Damaged, Unsupported, Limit, Rules, Contract, Usage, Database, Cancelled];
    assert_eq!(errors.map(|kind| format!("{kind:?}")).into_iter().collect::<HashSet<_>>().len(), 10);
    assert!(!errors.contains(&Denied));
    use InputFormat::*;
    let formats = [Csv, Tsv, Json, JsonLines, Parquet, Arrow, Workbook, Profile];
    assert_eq!(formats.map(|format| format!("{format:?}")).into_iter().collect::<HashSet<_>>().len(), 8);
    let engines = [Engine::Polars, Engine::DuckDb, Engine::DuckDbSketch];
    assert_eq!(engines.map(|engine| engine.to_string()), ["polars", "duckdb", "duckdb-sketch"]);
    use UpdateKind::*;
    let updates = [Append, Window, Snapshot, Revision, Sample];
    assert_eq!(updates.map(|kind| kind.to_string()), ["append", "window", "snapshot", "revision", "sample"]);
    assert_ne!(DateOrder::DayFirst, DateOrder::MonthFirst);
    assert_ne!(DecimalMark::Point, DecimalMark::Comma);

    // These two are exhaustive, so a new variant would break a `match`.
    let (Severity::Patch | Severity::Minor | Severity::Major) = "major".parse().unwrap();
    let (RowKind::Changed | RowKind::Removed | RowKind::Added) = RowKind::Added;
}

fn every_option() -> Result<Options> {
    let mut read = ReadOptions::default();
    read.format = Some(InputFormat::Csv);
    read.delimiter = Some(b',');
    read.encoding = Some(String::from("utf-8"));
    read.header_row = Some(1usize);
    read.date_order = Some(DateOrder::DayFirst);
    read.decimal_mark = Some(DecimalMark::Point);
    read.null_values = Some(vec![String::from("none")]);
    read.download = false;
    read.progress = Progress::default();
    read.memory_limit = "400MB".parse::<MemoryLimit>()?;

    let mut rows = RowOptions::default();
    rows.key = vec![String::from("id")];
    rows.full = true;
    rows.tolerances = vec![Tolerance::absolute("amount=0.1")?, Tolerance::relative("0.001")?];
    rows.exclude = Vec::<String>::new();
    rows.cursor = Some(String::from("day"));
    rows.bounded = Some("30d".parse::<Window>()?);
    rows.max_column_examples = 1usize;
    rows.max_row_only_examples = 1usize;

    let mut options = Options::default();
    options.read = read;
    options.rows = rows;
    options.engine = Engine::Polars;
    options.duckdb_memory_limit = Some(String::from("512MB"));
    options.schema_only = false;
    options.approximate = false;
    options.rules = Rules::bundled("default")?;
    options.current_version = Some(Version { major: 1, minor: 4, patch: 2 });
    Ok(options)
}

#[test]
fn a_report_tells_its_verdict_findings_and_rows() -> Result<(), Error> {
    let folder = Folder::new();
    let mut options = every_option()?;
    // To lose one row of three is within chance, which the default excuses.
    options.rules = Rules::bundled("strict")?;
    let report: Report = analyze(folder.write("old.csv", OLD), folder.write("new.csv", NEW), &options)?;
    let bump: Option<Severity> = report.bump();
    let Version { major, minor, patch } = report.next_version();
    assert_eq!((bump, major, minor, patch), (Some(Severity::Major), 2u64, 0u64, 0u64));
    assert_eq!(report.current_version().to_string(), "1.4.2");
    assert_eq!(report.identical(), Some(false));
    let notes: &[String] = report.notes();
    assert!(notes.iter().any(|note| note.contains("30d")));
    assert!(report.to_string().starts_with("MAJOR") && report.to_json().starts_with('{'));
    assert!(report.changelog_entry().is_some_and(|entry: String| entry.starts_with("## [2.0.0]")));
    assert!(report.write_changelog(folder.path("CHANGELOG.md"))?);
    assert_eq!(report.reclassify(&Rules::from_yaml("patch: [column_added]")?).bump(), Some(Severity::Patch));

    let findings: &[Finding] = report.findings();
    let finding = findings.iter().find(|finding| finding.rule() == Some("column_added")).unwrap();
    assert_eq!((finding.severity(), finding.is_ignored()), (Some(Severity::Minor), false));
    let change: &Change = finding.change();
    assert_eq!((change.kind(), change.column()), (ChangeKind::ColumnAdded, Some("note")));
    let description: &str = change.description();
    assert!(description.contains("'note'"));
    assert_eq!(change.metric("null_ratio"), Some(0.0));
    assert_eq!(change.metrics().collect::<Vec<(&str, f64)>>(), [("null_ratio", 0.0)]);

    let rows: &RowDiff = report.rows().unwrap();
    let key: &[String] = rows.key();
    assert_eq!((key, rows.columns().len(), rows.columns().next()), (&["id".to_owned()][..], 4, Some("id")));
    let filters = [RowFilter::All, RowFilter::Kind(RowKind::Added), RowFilter::Column(1)];
    assert_eq!((rows.equal(), filters.map(|filter| rows.count(filter))), (1u64, [3u64, 1, 1]));
    let page: Vec<DifferingRow> = rows.page(RowFilter::All, 0u64, 1usize)?;
    let DifferingRow { kind, old, new, changed, sheet_rows, .. } = page[0].clone();
    assert_eq!(sheet_rows, [None::<u64>; 2]);
    assert_eq!((kind, changed), (RowKind::Changed, vec![1usize]));
    assert_eq!((&old[1], &new[1]), (&Some("2.5".to_owned()), &Some("9.5".to_owned())));
    rows.export(RowFilter::All, folder.path("rows.csv"))?;
    assert_eq!(folder.read("rows.csv").lines().count(), 4);
    Ok(())
}

#[test]
fn a_report_tells_what_happened_to_the_rows() -> Result<()> {
    let (folder, mut options) = (Folder::new(), every_option()?);
    options.update = Some(UpdateKind::Revision);
    let report: Report = analyze(folder.write("old.csv", OLD), folder.write("new.csv", NEW), &options)?;
    let update: &Update = report.update().unwrap();
    let kind: UpdateKind = update.kind();
    let key: &[String] = update.key();
    assert_eq!((kind, key, update.key_inferred()), (UpdateKind::Revision, &["id".to_owned()][..], false));
    let counts: [Option<u64>; 4] = [update.kept(), update.revised(), update.added(), update.removed()];
    assert_eq!(counts, [Some(2), Some(1), Some(1), Some(1)]);
    let period_column: Option<&str> = update.period_column();
    assert_eq!(period_column, Some("day"));
    Ok(())
}

#[test]
fn profiles_are_made_stored_and_compared() -> Result<()> {
    let (folder, options) = (Folder::new(), Options::default());
    let made: Profile = profile(folder.write("old.csv", OLD), &options)?;
    assert!(made.source().ends_with("old.csv"));
    let notes: &[String] = made.notes();
    assert_eq!((made.row_count(), made.column_names().len(), notes.len()), (3u64, 3, 0));
    assert_eq!(made.column_names().collect::<Vec<&str>>(), ["id", "amount", "day"]);
    made.save(folder.path("old.profile.json"))?;
    assert_eq!(folder.read("old.profile.json"), made.to_json());
    let report: Report = compare(&Profile::from_json(&made.to_json())?, &made, &options)?;
    assert_eq!((report.bump(), report.identical()), (None, Some(true)));
    Ok(())
}

#[test]
fn a_source_is_any_text_or_path() {
    let (text, path) = (String::from("a.csv"), PathBuf::from("a.csv"));
    let sources: [Source; 8] = [
        Source::new("a.csv"),
        Source::new(Path::new("a.csv")),
        "a.csv".into(),
        (&text).into(),
        text.clone().into(),
        Path::new("a.csv").into(),
        (&path).into(),
        path.clone().into(),
    ];
    assert!(sources.iter().all(|source| source.to_string() == "a.csv"));
    let borrowed: Source = (&sources[0]).into();
    assert_eq!(borrowed, sources[0]);
    assert_eq!(borrowed.profile_path().unwrap(), PathBuf::from("a.profile.json"));
    assert_eq!(borrowed.sidecar_path(), Some(PathBuf::from("a.csv.version")));
}

#[test]
fn rules_come_from_names_files_and_text() -> Result<()> {
    let names: &[&str] = Rules::BUNDLED;
    assert_eq!(names[..3], ["default", "strict", "lenient"]);
    assert_eq!(Rules::load("strict")?.name(), "strict");
    assert_eq!(Rules::default(), Rules::bundled("default")?);
    let folder = Folder::new();
    assert!(Rules::load(folder.write("mine.yaml", "extends: lenient"))?.name().ends_with("mine.yaml"));
    Ok(())
}

#[test]
fn an_error_has_its_parts_and_work_can_be_watched_and_cancelled() {
    let (folder, options) = (Folder::new(), Options::default());
    let error: Error = profile(folder.write("cut.csv", "a,b\n1,\"2"), &options).unwrap_err();
    let parts: [Option<&str>; 3] = [error.origin(), error.place(), error.hint()];
    assert!(error.kind() == ErrorKind::Damaged && parts.iter().all(Option::is_some), "{error:?}");

    let progress: Progress = options.read.progress.clone();
    let (stage, share): (String, f64) = progress.stage();
    assert_eq!(progress.bytes_received(), 0_u64);
    assert!(stage.contains("cut.csv") && (0.0..=1.0).contains(&share));
    progress.cancel();
    assert_eq!(profile(folder.write("old.csv", OLD), &options).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_comparison_can_be_narrowed_and_its_findings_accepted() -> Result<()> {
    let folder = Folder::new();
    let mut scope = datasemver::Scope::default();
    let filter: datasemver::Filter = "id > 1".parse()?;
    assert_eq!(filter.to_string(), "id > 1");
    scope.filter = Some(filter);
    scope.columns = vec!["id".into(), "net".into(), "fax".into()];
    scope.renames = vec![("amount".into(), "net".into())];
    scope.ignore_name_case = true;
    let mut options = Options::default();
    options.scope = scope;
    options.accepted = Some(folder.path("accepted.toml"));
    let compare = || folder.compare("id,amount,fax\n1,5,a\n2,6,b\n", "ID,net\n2,6\n", &options);

    let report = compare();
    let [finding] = report.findings() else { panic!("{report}") };
    let id: &str = finding.id().unwrap();
    folder.write("accepted.toml", format!("acceptance_version = 1\n[[accepted]]\nid = '{id}'\nreason = 'unused'"));
    assert_eq!(compare().findings()[0].accepted_because(), Some("unused"));
    Ok(())
}

#[test]
fn each_consumer_has_its_own_bump() {
    let consumer = datasemver::Consumer::new("mailing", ["email"]);
    assert_eq!(consumer.name(), "mailing");
    let mut options = Options::default();
    options.consumers = vec![consumer];
    let report = Folder::new().compare("id,email\n1,a\n", "id\n1\n", &options);
    let [impact]: &[datasemver::Impact] = report.consumers() else { panic!("{report}") };
    assert_eq!((impact.name(), impact.bump(), impact.findings()), ("mailing", report.bump(), report.findings()));
}
