"""Items to DynamoDB's attributes and back. An attribute has its field's name, and a default is left out."""

import functools
import struct
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_type_hints

from starbell import telemetry
from starbell.core.items import KIND_NAMES, KINDS, Damaged, Item
from starbell.core.model import Head, Lane
from starbell.core.spans import Span
from starbell.errors import Misconfigured

FORMAT = 1  # of everything stored; each head carries it
COUNTER = "unread_"  # followed by a type's name
INDEX_KEYS = ("live_key", "unread_key")

Attributes = dict[str, Any]

_SPAN = struct.Struct(">QII")
_REQUIRED = object()


class _Field(NamedTuple):
    name: str
    default: object
    write: Callable[[Any], Attributes]
    read: Callable[[Attributes], Any]


def encode(item: Any) -> Attributes:
    kind = KIND_NAMES[type(item)]
    attributes = {"sk": {"S": item.key}, "kind": {"S": kind}}
    for name, default, write, _ in _fields(kind).values():
        if (value := getattr(item, name)) != default:
            attributes[name] = write(value)
    for name in INDEX_KEYS:
        if index_key := getattr(item, name, None):
            attributes[name] = {"S": index_key}
    if isinstance(item, Head):
        attributes["format"] = _write_int(FORMAT)
        attributes |= {COUNTER + name: _write_int(lane.unread) for name, lane in item.lanes.items()}
    return attributes


def decode(attributes: Attributes) -> Item:
    key = attributes["sk"]["S"]
    try:
        kind = attributes["kind"]["S"]
        fields = _fields(kind)
        values = {name: fields[name].read(attributes[name]) for name in fields.keys() & attributes}
        item: Item = KINDS[kind](key, **values)
        if hasattr(item, "check"):
            item.check()
        return _with_counters(item, attributes) if isinstance(item, Head) else item
    except (KeyError, TypeError, ValueError, RecursionError, struct.error):
        telemetry.problem("DamagedItem", "Skipped a damaged item", partition=attributes["pk"]["S"], key=key)
        return Damaged(key, attributes.get("rev", {}).get("S", ""))


def _with_counters(head: Head, attributes: Attributes) -> Head:
    if (found := _read_int(attributes["format"])) > FORMAT:
        raise Misconfigured(f"the table holds format {found}, and this version of Starbell reads format {FORMAT}")
    counters = {
        name[len(COUNTER) :]: _read_int(value) for name, value in attributes.items() if name.startswith(COUNTER)
    }
    lanes = {name: Lane(unread, *head.lane(name)[1:]) for name, unread in counters.items()}
    return head._replace(lanes={**head.lanes, **lanes})


@functools.cache
def _fields(kind: str) -> dict[str, _Field]:
    return {
        name: _Field(name, KINDS[kind]._field_defaults.get(name, _REQUIRED), *_CONVERSIONS[annotation])
        for name, annotation in get_type_hints(KINDS[kind]).items()
        if name != "key"
    }


def _write_int(value: int) -> Attributes:
    return {"N": str(value)}


def _read_int(attribute: Attributes) -> int:
    return int(attribute["N"])


def _write_lanes(lanes: Mapping[str, Lane]) -> Attributes:
    """Lists, not maps: attribute names are billed, and every change rewrites the head."""

    def write(lane: Lane) -> Attributes:
        times = map(_write_int, (lane.newest, lane.read_through, lane.cleared_through))
        return {"L": [*times, {"B": b"".join(_SPAN.pack(*span) for span in lane.spans)}]}

    return {"M": {name: write(lane) for name, lane in lanes.items()}}


def _read_lanes(attribute: Attributes) -> dict[str, Lane]:
    def read(newest: Attributes, read_through: Attributes, cleared_through: Attributes, spans: Attributes) -> Lane:
        unpacked = tuple(map(Span._make, _SPAN.iter_unpack(spans["B"])))
        return Lane(0, _read_int(newest), _read_int(read_through), _read_int(cleared_through), unpacked)

    return {name: read(*lane["L"]) for name, lane in attribute["M"].items()}


_TEXT = (lambda value: {"S": value}, lambda attribute: attribute["S"])
_CONVERSIONS: dict[object, tuple[Callable[[Any], Attributes], Callable[[Attributes], Any]]] = {
    str: _TEXT,
    str | None: _TEXT,
    int: (_write_int, _read_int),
    int | None: (_write_int, _read_int),
    bool: (lambda value: {"BOOL": value}, lambda attribute: attribute["BOOL"]),
    tuple[str, ...]: (
        lambda values: {"L": [{"S": value} for value in values]},
        lambda attribute: tuple(value["S"] for value in attribute["L"]),
    ),
    Mapping[str, Lane]: (_write_lanes, _read_lanes),
}
