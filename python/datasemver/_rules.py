"""Rules, which the executable reads and checks."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from ._enums import Severity
from ._errors import RuleError
from ._run import Run, new_run


@dataclass(frozen=True)
class Rule:
    name: str
    threshold: float | None
    columns: frozenset[str] | None


@dataclass(frozen=True)
class RuleSet:
    """Checked rules. `rules` and `ignored` list them, and are not for editing. `load_rules` makes one."""

    _rules: dict[Severity, tuple[Rule, ...]]
    ignored: tuple[Rule, ...]
    _origin: _File | _Text = field(repr=False, compare=False)

    @property
    def rules(self) -> Mapping[Severity, tuple[Rule, ...]]:
        return MappingProxyType(self._rules)

    @classmethod
    def default(cls) -> RuleSet:
        return load_rules()

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> RuleSet:
        return load_rules(path)

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> RuleSet:
        """Takes what a rules file holds, as dicts and lists."""
        # JSON is YAML too.
        return _checked(_Text(json.dumps(dict(mapping), ensure_ascii=False)))


@dataclass(frozen=True)
class _File:
    """A path, or the name of bundled rules."""

    name: str


@dataclass(frozen=True)
class _Text:
    text: str


def load_rules(path: str | os.PathLike[str] | None = None) -> RuleSet:
    """Checks a rules file, or takes the bundled `default`, `strict` or `lenient`."""
    if path is None:
        # The bare name would mean a file called `default`, if the working folder had one.
        return RuleSet.from_mapping({"extends": "default"})
    name = os.fspath(path)
    # The working folder may change before the rules are used.
    return _checked(_File(os.path.abspath(name) if os.path.isfile(name) else name))


def rules_argument(rules: RuleSet | str | os.PathLike[str] | None, run: Run) -> str | None:
    if rules is None:
        return None
    # A comparison's error would not tell a fault in the rules from one in the data, so they are checked first.
    checked = rules if isinstance(rules, RuleSet) else load_rules(rules)
    return _argument(checked._origin, run)


def _argument(origin: _File | _Text, run: Run) -> str:
    if isinstance(origin, _File):
        return origin.name
    path = run.file("rules.yaml", "<rules>")
    path.write_text(origin.text, encoding="utf-8")
    return str(path)


def _checked(origin: _File | _Text) -> RuleSet:
    with new_run() as run:
        listed = run.json(["rules", "--json", "--", _argument(origin, run)], RuleError)
    rules = {severity: _parsed(listed.get(severity.value, [])) for severity in reversed(Severity)}
    return RuleSet(rules, _parsed(listed.get("ignore", [])), origin)


def _parsed(listed: list[dict[str, Any]]) -> tuple[Rule, ...]:
    return tuple(
        Rule(rule["name"], rule["threshold"], None if rule["columns"] is None else frozenset(rule["columns"]))
        for rule in listed
    )
