"""Show the model the values that a question names, as the table spells them."""

from collections import Counter
from dataclasses import replace
from math import fsum
from typing import Any

from agent.text.words import terms
from agent.tools.tables.schema import Field, Schema

MAX_ROWS = 2_000  # that are looked through
MAX_COLUMNS = 30
MAX_VALUES = 3
MAX_CHARACTERS = 80


def with_values_asked_about(schema: Schema, rows: Any, question: str) -> Schema:
    """Asked about "higgins", a model has no other way to know that it is "Kevin Higgins"."""
    asked = {term for term in terms(question) if len(term) > 2 and not term.isdigit()}
    asked -= {term for field in schema.fields for term in terms(field.name)}
    cut_short = [f for f in schema.fields if f.type == "text" and f.values.endswith("…")]
    changed = {f: _with_mentions(f, rows, asked) for f in cut_short[:MAX_COLUMNS] if asked}
    return replace(schema, fields=tuple(changed.get(field, field) for field in schema.fields))


def _with_mentions(field: Field, rows: Any, asked: set[str]) -> Field:
    values = rows[field.name][:MAX_ROWS].drop_null().unique().to_pylist()
    shared = {value: asked.intersection(terms(value[:MAX_CHARACTERS])) for value in values}
    counts = Counter(term for found in shared.values() for term in found)
    # A word that many values have, such as "School", points at none of them.
    scores = {value: fsum(1 / counts[term] for term in found) for value, found in shared.items()}
    best = sorted((v for v in values if scores[v] >= 1 / MAX_VALUES), key=lambda v: -scores[v])
    shown = ", ".join(" ".join(value[:MAX_CHARACTERS].split()) for value in best[:MAX_VALUES])
    return replace(field, values=f"{shown}, …") if best else field
