from pathlib import Path

import pytest

from datasemver import (
    ColumnStats,
    DatasetSchema,
    ProfileError,
    analyze,
    analyze_schemas,
    load_schema,
    read_profile,
    write_profile,
)


def test_a_schema_has_the_statistics():
    schema = load_schema("old.csv")
    assert (schema.source, schema.row_count, schema.column_names) == ("old.csv", 3, ["id", "city", "price"])
    price = schema.columns["price"]
    assert (price.mean, price.non_null_count, price.uniqueness) == (2, 2, 1)
    assert (price.is_numeric, price.is_temporal) == (True, False)
    assert load_schema("old.csv", where="city = 'Rome'").row_count == 2


def test_a_stored_profile_keeps_its_fingerprints_and_version():
    Path("old.csv.version").write_text("3.1.0\n")
    schema = load_schema("old.csv")
    path = write_profile(schema, "profiles/old.profile.json")
    assert read_profile(path) == schema
    for stored in (path, read_profile(path)):
        report = analyze(stored, "old.csv")
        assert (report.identical, report.current_version) == (True, "3.1.0")


def test_schemas_are_compared_under_their_own_names():
    report = analyze_schemas(load_schema("old.csv"), load_schema("wider.csv"), current_version="1.0.0")
    assert (report.old_source, report.new_source, report.next_version) == ("old.csv", "wider.csv", "1.1.0")


def test_an_edit_to_a_schema_counts():
    edited = load_schema("old.csv")
    del edited.columns["price"]
    assert analyze_schemas(load_schema("old.csv"), edited).bump == "major"


def test_a_schema_without_a_profile_can_be_stored_and_compared():
    stats = ColumnStats(name="id", dtype="int64", row_count=3, null_ratio=0, cardinality=3)
    by_hand = DatasetSchema(source="plan", row_count=3, columns={"id": stats})
    assert read_profile(write_profile(by_hand, "plan.profile.json")) == by_hand
    assert analyze(by_hand, "old.csv").bump == "minor"
    assert analyze(analyze("wider.csv", "old.csv").diff.new, "old.csv").bump is None


def test_only_a_profile_is_read_or_replaced():
    data = Path("old.csv").read_text()
    with pytest.raises(ProfileError, match=r"^old\.csv"):
        read_profile("old.csv")
    with pytest.raises(FileNotFoundError):
        read_profile("gone.profile.json")
    with pytest.raises(ProfileError, match="not a profile"):
        write_profile(load_schema("old.csv"), "old.csv")
    assert Path("old.csv").read_text() == data
    for name in ("old.csv", "wider.csv"):
        assert read_profile(write_profile(load_schema(name), "last.profile.json")).source == name


def test_a_profile_goes_to_the_home_folder_and_not_to_an_address(monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    schema = load_schema("old.csv")
    assert write_profile(schema, "~/a.profile.json") == tmp_path / "home" / "a.profile.json"
    assert read_profile("~/a.profile.json") == schema
    with pytest.raises(ProfileError, match="not an address"):
        write_profile(schema, "http://127.0.0.1:9/a.profile.json")


def test_a_replaced_profile_keeps_its_permissions():
    path = write_profile(load_schema("old.csv"), "a.profile.json")
    path.chmod(0o600)
    private = path.stat().st_mode
    assert write_profile(load_schema("old.csv"), path).stat().st_mode == private
    path.chmod(0o400)
    with pytest.raises(ProfileError, match="read-only"):
        write_profile(load_schema("wider.csv"), path)
