"""A report as text and as HTML. Both come from the report alone, since its data may be gone by then."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from ._enums import Severity

if TYPE_CHECKING:
    from ._report import AnalysisReport

# Each carries white text, so it reads in a light and in a dark notebook.
_COLOURS = {Severity.MAJOR: "#b42318", Severity.MINOR: "#8f5a00", Severity.PATCH: "#175cd3", None: "#187442"}


def as_text(report: AnalysisReport) -> str:
    lines = [f"{_name(report.bump)}  {_versions(report)}", *_facts(report)]
    lines += [f"  {severity.value}: {text} ({rule})" for severity, text, rule in _findings(report)]
    lines += [f"Note: {note}" for note in _notes(report)]
    return "\n".join(lines)


def as_html(report: AnalysisReport) -> str:
    parts = [f"<h3>{_badge(report.bump)} {escape(_versions(report))}</h3>"]
    parts += [f"<p>{escape(fact)}</p>" for fact in _facts(report)]
    rows = [_row(_badge(severity), escape(text), escape(rule)) for severity, text, rule in _findings(report)]
    if rows:
        parts += ["<table>", *rows, "</table>"]
    parts += [f"<p><small>Note: {escape(note)}</small></p>" for note in _notes(report)]
    # The classes keep a notebook from typesetting the data between two dollar signs.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _name(severity: Severity | None) -> str:
    return "NO BUMP" if severity is None else severity.name


def _versions(report: AnalysisReport) -> str:
    return report.current_version if report.bump is None else f"{report.current_version} -> {report.next_version}"


def _facts(report: AnalysisReport) -> list[str]:
    old, new = report.diff.old, report.diff.new
    facts = [f"{report.old_source} ({old.row_count:,} rows) -> {report.new_source} ({new.row_count:,} rows)"]
    if report.identical:
        facts.append("The data is identical")
    if report.update:
        facts.append(report.update["summary"])
    return facts


def _findings(report: AnalysisReport) -> list[tuple[Severity, str, str]]:
    """The severity, description and rule of each finding that counts, the strongest first."""
    return [
        (severity, finding.change.description, finding.rule or "")
        for severity in reversed(Severity)
        for finding in report.by_severity(severity)
    ]


def _notes(report: AnalysisReport) -> list[str]:
    """A finding that the rules overlook is shown, lest "no bump" be read as "no change"."""
    overlooked = [finding.change for finding in report.classified if finding.severity is None and finding.rule is None]
    return [f"no rule covers {change.type.value}: {change.description}" for change in overlooked] + report.notes


def _badge(severity: Severity | None) -> str:
    style = f"background:{_COLOURS[severity]};color:#fff;padding:0.1em 0.5em;border-radius:0.3em"
    return f'<span style="{style}">{_name(severity)}</span>'


def _row(*cells: str) -> str:
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"
