import sys
from datetime import date, datetime, time
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from datasemver import DatasemverError, analyze, compare_rows, schema_from_frame

DATA = {"id": [1, 2, 3], "city": ["Oslo", "Rome", "Rome"], "price": [1.5, None, 2.5]}
NOON = pd.Timestamp("2025-01-01 12:00")


def columns(frame):
    return schema_from_frame(frame, "frame").columns


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch])
def test_a_frame_equals_its_file(make, scratch):
    report = analyze("old.csv", make(DATA))
    assert (report.identical, report.new_source) == (True, "<new frame>")
    assert str(scratch) not in report.model_dump_json()


def test_a_named_index_is_a_column():
    frame = pd.DataFrame(DATA)
    for index in (["id"], ["id", "city"]):
        assert analyze(frame, frame.set_index(index), key=["id"]).rows["equal"] == 3
    assert columns(frame.rename_axis("row"))["row"].maximum == 2
    assert sorted(columns(frame.set_index("id", drop=False))) == ["city", "id", "price"]


def test_an_index_without_a_name_is_left_out_with_a_note():
    report = analyze(pd.DataFrame(DATA, index=["a", "b", "c"]), pd.DataFrame(DATA, index=["a", "b", "x"]))
    assert report.diff.new.column_names == ["id", "city", "price"]
    assert not report.identical
    assert any("row labels" in note for note in report.notes)


def test_categories_are_compared_by_label():
    frame = pd.DataFrame(DATA).astype({"city": pd.CategoricalDtype(["Unused", "Rome", "Oslo"])})
    chunks = [pa.array(["Oslo"]).dictionary_encode(), pa.array(["Rome", "Rome"]).dictionary_encode()]
    table = pa.table(DATA | {"city": pa.chunked_array(chunks)})
    for coded in (frame, table, pl.DataFrame(DATA).cast({"city": pl.Categorical})):
        assert analyze("old.csv", coded).identical


def test_zoned_times_are_instants():
    utc = pd.DataFrame({"at": [NOON.tz_localize("UTC")]})
    assert columns(utc)["at"].logical_type == "timestamp[UTC]"
    assert columns(pd.DataFrame({"at": [NOON.tz_localize("Asia/Tokyo")]}))["at"].minimum == NOON.timestamp() - 9 * 3600
    assert analyze(utc, pl.from_pandas(utc)).identical


def test_times_held_as_objects_keep_their_nanoseconds():
    old, new = (pd.DataFrame({"at": [NOON + pd.Timedelta(n, "ns")]}, dtype=object) for n in (1, 2))
    assert analyze(old, new).identical is False


def test_nan_is_null_and_words_are_not():
    data = {"x": [float("nan"), None, 1.0, 2.0], "code": ["NA", "", "null", None], "zip": ["1", "2", "3", "4"]}
    for make in (pd.DataFrame, pl.DataFrame, pa.table):
        stats = columns(make(data))
        assert (stats["x"].null_ratio, stats["code"].null_ratio, stats["zip"].dtype) == (0.5, 0.25, "string")


def test_long_numbers_keep_every_digit():
    old = pd.DataFrame({"n": pd.array([2**60, None], dtype="Int64"), "d": [Decimal("0.10"), None]})
    assert analyze(old, old.assign(n=old["n"] + 1)).identical is False
    assert columns(old)["d"].logical_type.startswith("decimal")


def test_periods_and_intervals_go_as_text_and_the_frame_is_not_touched():
    months = pd.period_range("2025-01", periods=2, freq="M")
    frame = pd.DataFrame({"month": [months[0], None], 0: pd.cut([1, 9], [0, 5, 10])}, index=months.rename("at"))
    before = frame.copy()
    text = pa.table({"month": ["2025-01", None], "0": ["(0, 5]", "(5, 10]"], "at": ["2025-01", "2025-02"]})
    assert analyze(text, frame).identical
    pd.testing.assert_frame_equal(frame, before)


def test_names_that_are_not_strings_go_as_text():
    frame = pd.DataFrame([[1, 2], [3, 4]])
    assert analyze(frame, frame + [0, 1], key=[0]).rows["columns"][0]["name"] == "1"


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "named '1'"),
        (pa.table([[1], [2]], names=["a", "a"]), "named 'a'"),
        (pd.DataFrame({"a": [1]}, index=pd.MultiIndex.from_tuples([(1, 2)], names=["k", "k"])), "named 'k'"),
        (pd.DataFrame({"a": [1, "1"]}), "'a' mixes"),
        (pd.DataFrame({"a": [1.5, True]}), "'a' mixes"),
        (pd.DataFrame({"a": [date(2025, 1, 1), datetime.fromisoformat("2025-01-01T12:00")]}), "'a' mixes"),
        (pd.DataFrame({"a": [NOON, NOON.tz_localize("UTC")]}), "'a' mixes"),
        (pd.DataFrame({"a": [time.fromisoformat("12:00+09:00")]}), "'a' holds times of day with a zone"),
        (pd.DataFrame({"a": [1j]}), "column a"),
        (pl.DataFrame({"a": [object()]}), "Python objects"),
    ],
)
def test_what_would_be_misread_is_refused(frame, words):
    with pytest.raises(DatasemverError, match=words):
        analyze("old.csv", frame)


def test_only_polars_does_without_pyarrow(monkeypatch):
    frame = pd.DataFrame(DATA)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert analyze("old.csv", pl.DataFrame(DATA)).identical
    with pytest.raises(DatasemverError, match="pip install pyarrow"):
        analyze("old.csv", frame)


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="not dict"):
        analyze("old.csv", DATA)
    for series in (pd.Series([1]), pl.Series([1])):
        with pytest.raises(TypeError, match="not Series"):
            analyze("old.csv", series)


def test_an_empty_frame_keeps_its_columns():
    for frame in (pd.DataFrame(DATA), pl.DataFrame(DATA), pa.table(DATA)):
        assert list(columns(frame[:0])) == list(DATA)


def test_compare_rows_gives_the_findings_on_rows():
    old = pd.DataFrame(DATA)
    [change] = compare_rows(old, old.assign(price=[1.5, None, 3.0]), ["id"], "before", "after")
    assert (change.type, change.metrics["rows_modified"]) == ("rows_modified", 1)


@pytest.mark.parametrize(
    "make",
    [
        lambda step: pd.DataFrame({"a": [step, None]}, dtype=object),
        lambda step: pd.DataFrame({"a": [1]}, index=pd.Index([NOON + step], dtype=object, name="at")),
        lambda step: pd.DataFrame({"a": [NOON.tz_localize("UTC") + step, NOON.tz_localize("Asia/Tokyo")]}),
    ],
)
def test_nanoseconds_count_in_durations_in_an_index_and_across_zones(make):
    assert analyze(make(pd.Timedelta(1, "ns")), make(pd.Timedelta(2, "ns"))).identical is False


def test_categories_of_mixed_types_are_refused():
    with pytest.raises(DatasemverError, match="'a' mixes"):
        columns(pd.DataFrame({"a": pd.Categorical([date(2025, 1, 1), NOON.to_pydatetime()])}))


def test_mixed_types_are_refused_inside_lists_and_dicts():
    day, noon = date(2025, 1, 1), NOON.to_pydatetime()
    for cells in ([[day, noon]], [{"at": day}, {"at": noon}], [[{"at": day}], [{"at": noon}]]):
        with pytest.raises(DatasemverError, match="mixes date and datetime"):
            columns(pd.DataFrame({"a": cells}))
    assert columns(pd.DataFrame({"a": [[{"at": day, "n": 1}, None], [{"n": 2.5}], [], None]}))


def test_compare_rows_needs_a_key():
    with pytest.raises(DatasemverError, match="no column is named"):
        compare_rows(pd.DataFrame(DATA), pd.DataFrame(DATA), [], "before", "after")
