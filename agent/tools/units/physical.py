"""Converts between two physical units, taking the likeliest readings that fit each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from agent.tools.base import ToolError
from agent.tools.units.phrases import Unit, readings
from agent.tools.units.registry import size

_KINDS = {
    "meter": "length",
    "meter ** 2": "area",
    "liter": "volume",
    "gram": "mass",
    "second": "time",
    "kelvin": "temperature",
    "knot": "speed",
    "newton": "force",
    "pascal": "pressure",
    "joule": "energy",
    "watt": "power",
    "bit": "data",
    "bit / second": "data rate",
    "radian": "angle",
}
_HINTS = {
    frozenset({"mass", "volume"}): "That needs a density. For fluid ounces, write fl oz.",
    frozenset({"mass", "force"}): "For a weight as a force, write lbf or kgf.",
    frozenset({"energy", "power"}): "Energy is power times time: kWh is energy and kW is power.",
    frozenset({"angle", "temperature"}): "Name the scale: celsius or fahrenheit.",
}


@dataclass(frozen=True)
class Conversion:
    value: Fraction
    notes: tuple[str, ...]  # the conventions that were used


def convert_physical(value: Fraction, from_unit: str, to_unit: str) -> Conversion:
    sources, targets = readings(from_unit), readings(to_unit)
    pairs = sorted(_fitting(sources, targets), key=lambda pair: pair[0].rank + pair[1].rank)
    if not pairs:
        raise _mismatch(from_unit, sources[0], to_unit, targets[0])
    source, target = pairs[0]
    best = [(a, b) for a, b in pairs if a.rank + b.rank == source.rank + target.rank]
    if len({a.factor / b.factor for a, b in best}) > 1:
        raise ToolError(
            f"{from_unit} to {to_unit} is ambiguous. Case matters, as in mW and MW: "
            "write the units' names in full."
        )
    notes = [meaning.note for unit in (source, target) for meaning, _ in unit.parts]
    if source.dimension != target.dimension:
        if value <= 0:
            raise ToolError(f"{from_unit} and {to_unit} are inverses. Give a value above zero.")
        result = 1 / (value * source.factor * target.factor)
    elif not _is_temperature(source, target):
        result = value * source.factor / target.factor
    elif source.difference or target.difference:
        result = value * source.factor / target.factor
        notes.append("a temperature difference")
    else:
        kelvin = value * source.factor + source.zero
        if kelvin < 0:
            raise ToolError(
                "That is below absolute zero. For a change in temperature, "
                "write units such as 'celsius difference'."
            )
        result = (kelvin - target.zero) / target.factor
    return Conversion(result, tuple(dict.fromkeys(filter(None, notes))))


def _fitting(sources: list[Unit], targets: list[Unit]) -> Iterator[tuple[Unit, Unit]]:
    by_dimension: dict[object, list[Unit]] = {}
    for target in targets:
        by_dimension.setdefault((target.dimension, _is_economy(target)), []).append(target)
    for source in sources:
        same = by_dimension.get((source.dimension, _is_economy(source)), [])
        yield from ((source, target) for target in same)
        # mpg and L/100km, or km/h and min/km, say the same thing the other way up.
        inverse = frozenset((base, -power) for base, power in source.dimension)
        for target in by_dimension.get((inverse, _is_economy(source)), []):
            if _is_per_length(source) != _is_per_length(target) and _is_ratio(source, target):
                yield source, target


def _is_per_length(unit: Unit) -> bool:
    length = size("meter").dimension
    return any(power == -1 and size(m.definition).dimension == length for m, power in unit.parts)


def _is_economy(unit: Unit) -> bool:
    """Litres per km has the dimension of an area, but it must not convert to acres."""
    area = size("meter ** 2").dimension
    if unit.dimension == area:
        return _is_per_length(unit)
    per_area = any(size(m.definition).dimension == area or power == -2 for m, power in unit.parts)
    return unit.dimension == size("mile / gallon").dimension and not per_area


def _is_ratio(*units: Unit) -> bool:
    """False for 1/cm and cm, which are inverses too."""
    plain = (size("meter").dimension, size("1 / meter").dimension)
    return all(unit.dimension not in plain for unit in units)


def _is_temperature(*units: Unit) -> bool:
    kelvin = size("kelvin").dimension
    return all(len(unit.parts) == 1 and unit.dimension == kelvin for unit in units)


def _mismatch(from_unit: str, source: Unit, to_unit: str, target: Unit) -> ToolError:
    kinds = {size(definition).dimension: kind for definition, kind in _KINDS.items()}
    first, second = (None if _is_economy(u) else kinds.get(u.dimension) for u in (source, target))
    named = f" ({first} and {second})" if first and second else ""
    hint = _HINTS.get(frozenset({first or "", second or ""}), "Give two units of the same kind.")
    return ToolError(f"{from_unit} and {to_unit} measure different things{named}. {hint}")
