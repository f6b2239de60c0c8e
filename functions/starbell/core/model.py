"""An inbox and the items in it. docs/design.md has the table of kinds.

A name that ends in `_at` is a time in milliseconds. `at` itself, and the watermarks, are in microseconds on the
inbox's own clock, which never gives the same time twice: the order of `at` is the order of commits.
"""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from starbell.core.ids import TAG_LENGTH, tag
from starbell.core.items import ordered, stored
from starbell.core.spans import Spans

HEAD = "HEAD"

_NOTIFICATION_ID = re.compile(f"([0-9a-f]{{{TAG_LENGTH}}})" * 3)


class Inbox(NamedTuple):
    user_id: str
    star_id: str


class Lane(NamedTuple):
    """The head's account of one type."""

    unread: int = 0
    newest: int = 0
    read_through: int = 0  # rows up to here are read
    cleared_through: int = 0  # rows up to here are deleted
    spans: Spans = ()

    @property
    def unread_after(self) -> int:
        return max(self.read_through, self.cleared_through)


@stored("head")
class Head(NamedTuple):
    """All that a poll reads. Every change to the inbox is conditional on its `rev`."""

    key: str = HEAD
    rev: str = ""
    lanes: Mapping[str, Lane] = {}
    clock: int = 0  # the latest `at` given out
    version: int = 0
    updated_at: int | None = None  # the last change that the owner can see
    written_at: int = 0  # the last change of any sort, in real time
    retracted_at: int = 0  # the latest `occurred_at` of any tombstone
    busy_until: int = 0  # in real time
    erasing: bool = False
    kept: int = 0  # how many other items the inbox has that TTL will not remove
    star_board: int = 0  # the last entry taken from the star's broadcasts
    all_board: int = 0  # and from those to all stars

    def lane(self, type_name: str) -> Lane:
        return self.lanes.get(type_name) or Lane()

    def is_settled(self, real_now: int) -> bool:
        """Whether every transaction that this head reflects has surely landed in full."""
        return real_now - self.written_at > 60_000

    def lists(self, row: "Row") -> bool:
        return row.is_live and row.at > self.lane(row.type).cleared_through

    def counts(self, row: "Row") -> bool:
        return row.is_live and row.read_at is None and row.at > self.lane(row.type).unread_after


@stored("row")
class Row(NamedTuple):
    """A notification. Its key is a slot (see `Subject.slot`), or that slot followed by its serial."""

    key: str
    serial: str  # the tag of the request that created it
    type: str
    at: int
    title: str
    data: str  # as JSON text, which keeps large integers and floats as they came
    occurred_at: int
    content: str | None = None
    requests: tuple[str, ...] = ()  # the latest repeats, so that one delivered again is known
    follows: str | None = None  # the serial of the row that moved out of the slot for this one
    read_at: int | None = None  # only if read singly
    deleted_at: int | None = None
    retracted_at: int | None = None
    retracted_unread: bool = False
    actor_count: int | None = None  # only in a group
    earlier_actors: tuple[str, ...] = ()  # a group's `data` from the two actors before the latest
    expires: int | None = None  # TTL, in seconds
    rev: str = ""

    @property
    def slot(self) -> str:
        return self.key[: 3 + 2 * TAG_LENGTH]

    @property
    def id(self) -> str:
        return row_id(self.slot, self.serial)

    @property
    def created_at(self) -> int:
        return self.at // 1000

    @property
    def is_live(self) -> bool:
        return self.deleted_at is None and self.retracted_at is None and self.expires is None

    @property
    def live_key(self) -> str | None:
        return ordered(self.type, self.at) if self.is_live else None

    @property
    def unread_key(self) -> str | None:
        return self.live_key if self.read_at is None else None

    def check(self) -> None:
        for data in (self.data, *self.earlier_actors):
            if not isinstance(json.loads(data), dict):
                raise ValueError("data is not an object")


def row_id(slot: str, serial: str) -> str:
    return slot.removeprefix("N#").replace("#", "") + serial


def resting_key(slot: str, serial: str) -> str:
    """Where a row is when it is not in its slot."""
    return f"{slot}#{serial}"


def row_keys(notification_id: str) -> list[str]:
    """The two keys at which a notification may be. None, if no notification could have this id."""
    if not (match := _NOTIFICATION_ID.fullmatch(notification_id)):
        return []
    topic, actor, serial = match.groups()
    slot = f"N#{topic}#{actor}"
    return [slot, resting_key(slot, serial)]


class Subject(NamedTuple):
    """Who did what to which target. Two notifications with one subject are repeats."""

    type: str
    actor_id: str | None
    target_type: str
    target_id: str | None

    @property
    def topic(self) -> str:
        """How the keys of all rows on this target begin."""
        return f"N#{tag(self.type, self.target_type, self.target_id or '')}#"

    @property
    def slot(self) -> str:
        """How the keys of this actor's rows begin. Under `cooldown` and `daily` it is the latest one's whole key."""
        return self.topic + tag(self.actor_id or "")


@stored("read_all")
class ReadAll(NamedTuple):
    """When a watermark moved: the `read_at` of the rows that it passed."""

    key: str
    through: int
    read_at: int
    expires: int | None = None
    rev: str = ""

    @staticmethod
    def prefix(type_name: str) -> str:
        return f"R#{type_name}"


@stored("marker")
class Marker(NamedTuple):
    """Says that something was done: an idempotency key used, a message delivered or a push sent."""

    key: str
    until: int  # TTL runs days late, so this decides
    expires: int
    id: str | None = None
    rev: str = ""

    @staticmethod
    def key_for(purpose: str, name: str) -> str:
        return f"I#{tag(purpose, name)}"


@stored("tombstone")
class Tombstone(NamedTuple):
    """The latest retract of a slot or takedown of a topic. Creates that occurred before it are stale."""

    key: str
    occurred_at: int
    touched_at: int
    resume_after: str | None = None  # the key that an unfinished retract has reached
    expires: int | None = None
    rev: str = ""

    @staticmethod
    def key_for(prefix: str) -> str:
        return f"T#{prefix}"


@stored("star")
class Star(NamedTuple):
    """An entry in a user's directory: they have an inbox in this star."""

    key: str
    rev: str = ""

    @staticmethod
    def key_for(star_id: str) -> str:
        return f"STAR#{star_id}"
