import json
import pickle
import shutil
from datetime import date
from pathlib import Path

import pytest

from datasemver import ChangeType, DatasemverError, Severity, analyze, assert_compatible


def test_a_report_has_the_verdict_and_its_reasons():
    report = analyze(Path("old.csv"), "narrower.csv", None, "1.4.2")
    assert (report.bump, report.next_version, report.identical) == (Severity.MAJOR, "2.0.0", False)
    assert isinstance(report.generated_at, date)
    [finding] = report.by_severity(Severity.MAJOR)
    assert (finding.rule, finding.change.column) == ("column_removed", "price")
    assert report.diff.of_type(ChangeType.COLUMN_REMOVED) == [finding.change]
    assert {column.name: column.status for column in report.diff.columns}["price"] == "removed"
    assert json.loads(report.model_dump_json())["classified"][0]["change"]["type"] == "column_removed"
    assert pickle.loads(pickle.dumps(report)) == report


def test_the_version_comes_from_the_sidecar():
    Path("old.csv.version").write_text("3.1.0\n")
    assert analyze("old.csv", "wider.csv").next_version == "3.2.0"


def test_severities_compare_by_strength():
    assert sorted([Severity.MAJOR, Severity.PATCH, Severity.MINOR]) == ["patch", "minor", "major"]
    assert Severity.MAJOR >= "minor" >= Severity.PATCH


def test_options_reach_the_executable():
    Path("new.csv").write_text("id,town,price\n1,Oslo,1.504\n2,Rome,\n3,Rome,9\n")
    options = {"key": "id", "map": {"city": "town"}}
    assert analyze("old.csv", "new.csv", **options).rows["unequal"] == 2
    assert analyze("old.csv", "new.csv", abs_tolerance={"price": 0.01}, **options).rows["unequal"] == 1
    assert analyze("old.csv", "new.csv", where="id = 2", **options).rows["equal"] == 1
    analyze("old.csv", "new.csv", rows_output=Path("rows.csv"), **options)
    assert "1.504" in Path("rows.csv").read_text()


def test_a_zero_is_a_value_of_an_option():
    assert analyze("old.csv", "old.csv", header_row=0).diff.old.row_count == 4


@pytest.mark.parametrize("name", ["-", "--help", "-r.csv"])
def test_a_path_may_begin_with_a_dash(name):
    shutil.copy("old.csv", name)
    assert analyze(name, name, input_format="csv").identical


def test_any_column_can_be_named():
    Path("odd.csv").write_text('-id,"a,b","say ""hi""",other\n1,2,3,4\n')
    report = analyze("odd.csv", "odd.csv", key=["-id"], columns=["a,b", 'say "hi"'])
    assert report.diff.new.column_names == ["-id", "a,b", 'say "hi"']


def test_a_project_s_settings_apply():
    Path("datasemver.toml").write_text('[datasets.prices]\npath = "narrower.csv"\ncolumns = ["city"]\n')
    assert analyze("old.csv", "narrower.csv", config="datasemver.toml").bump is None


def test_an_error_has_the_cause_and_the_hint():
    with pytest.raises(DatasemverError) as caught:
        analyze("old.csv", "wider.csv", key=["nope"])
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.cause.endswith("there is no column 'nope'")
    assert error.hint.startswith("choose from 'id'")
    assert str(error) == f"{error.cause}\n  hint: {error.hint}"


def test_a_missing_file_is_a_file_not_found_error():
    with pytest.raises(FileNotFoundError, match=r"gone\.csv") as caught:
        analyze("gone.csv", "old.csv")
    assert isinstance(caught.value, DatasemverError)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"force": True}, TypeError, "force"),
        ({"header_row": False}, TypeError, "header_row takes a value"),
        ({"update": "often"}, DatasemverError, "snapshot"),
        ({"diff_config": object()}, DatasemverError, "rules"),
        ({"null_values": "a,b"}, DatasemverError, "comma"),
    ],
)
def test_a_bad_argument_is_refused(arguments, error, words):
    with pytest.raises(error, match=words):
        analyze("old.csv", "old.csv", **arguments)


def test_assert_compatible_allows_up_to_its_limit():
    assert assert_compatible("old.csv", "wider.csv").bump == "minor"
    assert assert_compatible("old.csv", "old.csv", at_most=None).bump is None
    assert assert_compatible("old.csv", "narrower.csv", columns=["city"]).bump is None
    with pytest.raises(AssertionError, match=r"(?s)at most minor.*'price' was removed"):
        assert_compatible("old.csv", "narrower.csv")
    for limit in (Severity.PATCH, None):
        with pytest.raises(AssertionError, match="the change is minor"):
            assert_compatible("old.csv", "wider.csv", at_most=limit)
    with pytest.raises(DatasemverError, match="not a bump"):
        assert_compatible("old.csv", "old.csv", at_most="huge")


def test_data_makes_no_markup_in_a_notebook():
    Path("new.csv").write_text("id,<script>\n1,a\n")
    page = analyze("old.csv", "new.csv")._repr_html_()
    assert "MAJOR" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_switch_takes_any_truth_value():
    assert analyze("old.csv", "old.csv", full=1).rows is not None
    assert analyze("old.csv", "old.csv", full=0).rows is None
