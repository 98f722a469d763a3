from pathlib import Path

import pytest

from datasemver import ChangeType, RuleError, RuleSet, Severity, analyze, load_rules


def test_the_default_rules_are_listed():
    rules = load_rules()
    assert rules == RuleSet.default() == load_rules("default")
    assert ChangeType.COLUMN_REMOVED in [rule.name for rule in rules.rules[Severity.MAJOR]]
    assert "explained_by_update" in [rule.name for rule in rules.ignored]


def test_loaded_rules_outlast_a_change_of_folder(monkeypatch, scratch):
    Path("-rules.yaml").write_text("patch:\n  - column_removed: {columns: [price]}\n")
    rules = RuleSet.from_file("-rules.yaml")
    assert rules.rules[Severity.PATCH][0].columns == {"price"}
    monkeypatch.chdir(scratch)
    assert analyze("../old.csv", "../narrower.csv", rules).bump == "patch"


def test_rules_can_be_a_mapping():
    rules = RuleSet.from_mapping({"extends": "default", "ignore": ["column_removed"]})
    assert analyze("old.csv", "narrower.csv", rules=rules).bump is None


def test_bad_rules_are_a_rule_error():
    Path("rules.yaml").write_text("major: [colum_removed]\n")
    with pytest.raises(RuleError, match="colum_removed"):
        analyze("old.csv", "old.csv", rules="rules.yaml")
    with pytest.raises(RuleError, match=r"^<rules>"):
        RuleSet.from_mapping({"huge": []})
    with pytest.raises(FileNotFoundError):
        load_rules("gone.yaml")


def test_an_edit_that_would_not_count_is_refused():
    with pytest.raises(TypeError):
        load_rules().rules[Severity.MAJOR] = ()


def test_a_finding_that_no_rule_covers_is_shown():
    report = analyze("old.csv", "narrower.csv", RuleSet.from_mapping({"minor": ["column_added"]}))
    assert report.bump is None
    for shown in (str(report), report._repr_html_()):
        assert "no rule covers column_removed" in shown
