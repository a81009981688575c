"""The checks of an answer: one quiet line, which opens to the evidence."""

import streamlit as st
from markupsafe import Markup

from agent.checks.report import Claim, Number, Origin, OriginKind, Report, Verdict
from ui import safe
from ui.panel import draw_panel
from ui.sources import highlighted, source_heading

VERDICTS: dict[Verdict, str] = {
    "found": "Found in the source",
    "not found": "Not found in the source",
    "no such source": "No such source",
    "backed by a step": "Backed by a step in the workings",
}
ORIGINS: dict[OriginKind, str] = {
    "question": "You",
    "source": "Source",
    "calculation": "Calculation",
    "conversion": "Conversion",
    "arithmetic": "Recomputed",
    "tool": "Tool",
    "date": "Date",
    "constant": "Constant",
    "assumption": "Model’s assumption",
}


def draw_checks(report: Report, key: str) -> None:
    if not report.summary:
        return
    label = safe.literal(report.summary)
    if report.edited:
        label += " :violet-badge[relies on an edited step]"
    if not (report.flags or report.claims or (report.numbers and not report.from_memory)):
        st.caption(f":material/{'neurology' if report.from_memory else 'info'}: {label}")
        return
    icon, label = ("help", f":orange[{label}]") if report.flags else ("check_circle", label)
    draw_panel(label, icon, key, lambda: safe.html(evidence(report)), style="compact")


def evidence(report: Report) -> Markup:
    doubts = [
        Markup('<p><mark class="doubt">{}</mark> {}</p>').format(flag.text, flag.reason)
        for flag in report.flags
        if flag.kind != "claim"  # those are shown beside their passage
    ]
    numbers = {(n.text, n.origin and n.origin.label): n for n in report.numbers}.values()
    sections = {
        "Doubts": doubts,
        "Claims": [_claim(claim) for claim in report.claims],
        "Numbers": [] if report.from_memory else [_chain(number) for number in numbers],
    }
    body = Markup().join(
        Markup('<div class="label">{}</div>{}').format(title, Markup().join(parts))
        for title, parts in sections.items()
        if parts
    )
    return Markup(
        '<div class="evidence">{}<p class="quiet">The checks compare the answer with its sources '
        "and steps. They cannot tell whether a source is right.</p></div>"
    ).format(body)


def _claim(claim: Claim) -> Markup:
    good = claim.verdict in ("found", "backed by a step")
    passage = Markup('<span class="quiet">Nothing was retrieved as [{}].</span>').format(claim.n)
    if claim.quote:
        passage = source_heading(claim.quote.source, claim.quote) + highlighted(claim.quote)
    elif claim.verdict != "no such source":
        passage = Markup('<span class="quiet">No sentence of [{}] is close.</span>').format(claim.n)
    notes = ["The closest sentence is marked."] * (
        claim.verdict == "not found" and bool(claim.quote)
    )
    notes += ["Workings added this citation; the model did not."] * claim.attached
    return Markup(
        '<div class="claim-row"><div><div class="verdict {}">{} {}</div>{}'
        '<div class="quiet">{}</div></div><div>{}</div></div>'
    ).format(
        "good" if good else "bad",
        "✓" if good else "?",
        VERDICTS[claim.verdict],
        claim.text,
        " ".join(notes),
        passage,
    )


def _chain(number: Number) -> Markup:
    """A diagram that reads from the sources, through the calculations, to the answer."""
    if number.origin:
        source = _tree(number.origin, set())
    else:
        source = _node("Untraced", "?", "no source or step gives it", doubtful=True)
    answer = _node("Answer", number.text, "", doubtful=not number.origin)
    return Markup('<div class="chain">{}</div>').format(_flow(source, answer))


def _tree(origin: Origin, drawn: set[int]) -> Markup:
    kind = ORIGINS[origin.kind] + " · edited" * origin.edited
    node = _node(kind, origin.value, origin.label, doubtful=origin.kind == "assumption")
    if not origin.inputs or id(origin) in drawn:  # a result that is used twice is explained once
        return node
    drawn.add(id(origin))
    return _flow(Markup().join(_tree(each, drawn) for each in origin.inputs), node)


def _flow(inputs: Markup, result: Markup) -> Markup:
    return Markup(
        '<div class="flow"><div class="inputs">{}</div>'
        '<span class="arrow" role="img" aria-label="gives">→</span>{}</div>'
    ).format(inputs, result)


def _node(kind: str, value: str, label: str, doubtful: bool) -> Markup:
    return Markup('<div class="node{}"><small>{}</small><b>{}</b><span>{}</span></div>').format(
        " doubtful" * doubtful, kind, value, label
    )
