"""Boards: where a broadcast is stored, once, whatever its audience.

Each star has a board, and there is one for all stars. A board is a gapless log of sends and withdrawals, so one
number in an inbox's head says how much of it the inbox has seen.
"""

import json
from typing import NamedTuple

from starbell import clock, parallel, process
from starbell.core import bookmarks
from starbell.core.days import DAY
from starbell.core.ids import tag
from starbell.core.items import number_in, ordered, stored
from starbell.core.model import Marker, Subject
from starbell.core.requests import Message
from starbell.core.views import Json
from starbell.errors import InvalidRequest, NotFound
from starbell.operations import markers
from starbell.settings import settings
from starbell.store import reads, writes
from starbell.store.lanes import END_OF_TIME
from starbell.store.reads import Range
from starbell.store.retry import Attempts, retried

ALL_STARS = ""  # no star's id is empty
CACHE_SECONDS = 5
DEFAULT_LIFETIME = 30 * DAY


@stored("broadcast")
class Broadcast(NamedTuple):
    key: str
    number: int
    live_at_most: int  # an upper bound on the board's live broadcasts, so that a send need not count them
    serial: str
    sent_at: int
    expires_at: int
    type: str
    title: str
    data: str
    target_type: str
    content: str | None = None
    actor_id: str | None = None
    target_id: str | None = None
    withdrawn: bool = False
    rev: str = ""

    @property
    def subject(self) -> Subject:
        return Subject(self.type, self.actor_id, self.target_type, self.target_id)

    @property
    def live_key(self) -> str | None:
        return None if self.withdrawn else ordered("expires", self.expires_at)


@stored("withdrawal")
class Withdrawal(NamedTuple):
    key: str
    number: int
    live_at_most: int
    withdraws: int  # the broadcast's number
    serial: str  # these two give the key of its row in any inbox
    slot: str
    sent_at: int
    rev: str = ""

    @property
    def live_key(self) -> str:
        return ordered("withdrawal", self.number)


def send(board: str, message: Message, expires_at: int | None, idempotency_key: str | None, request_id: str) -> str:
    """Returns the broadcast's id."""
    marker_key = Marker.key_for("key", idempotency_key) if idempotency_key else Marker.key_for("delivery", request_id)
    attempts = Attempts()

    def attempt() -> str:
        now = clock.now()
        marker, end = parallel.both(lambda: reads.get_one(_partition(board), marker_key), lambda: _end_of_log(board))
        if isinstance(marker, Marker) and marker.id and now < marker.until:
            return marker.id
        if expires_at is not None and expires_at <= now:
            raise InvalidRequest("expires_at must be in the future, in milliseconds since the epoch")
        number, live = end
        limit = settings().max_live_broadcasts
        if live >= limit and (live := len(_unexpired(board, now))) >= limit:
            raise InvalidRequest(
                f"this audience already has {limit} live broadcasts, the limit (MaxLiveBroadcasts): "
                "withdraw one, or let one expire"
            )
        broadcast = Broadcast(
            key=_key(number + 1),
            number=number + 1,
            live_at_most=live + 1,
            serial=tag(board, request_id),
            sent_at=now,
            expires_at=expires_at or now + DEFAULT_LIFETIME,
            title=message.title,
            content=message.content,
            data=message.data,
            **message.subject._asdict(),
        )
        broadcast_id = _id_of(board, broadcast)
        entry = writes.put(_partition(board), broadcast, replacing=None)
        remember = writes.put(_partition(board), markers.new(marker_key, now, DAY, broadcast_id), replacing=marker)
        writes.write([entry, remember], attempts)
        return broadcast_id

    broadcast_id = attempts.run(attempt)
    latest_numbers.drop(board)
    return broadcast_id


def withdraw(broadcast_id: str) -> None:
    not_found = NotFound("id: there is no such broadcast")
    try:
        board, key = bookmarks.read("id", ["broadcast"], broadcast_id, 2)
    except InvalidRequest:
        raise not_found from None
    attempts = Attempts()

    def attempt() -> None:
        broadcast = reads.get_one(_partition(board), key)
        if not isinstance(broadcast, Broadcast):
            raise not_found
        if not broadcast.withdrawn:
            number, live = _end_of_log(board)
            row = broadcast.serial, broadcast.subject.slot
            entry = Withdrawal(_key(number + 1), number + 1, live, broadcast.number, *row, sent_at=clock.now())
            mark = writes.put(_partition(board), broadcast._replace(withdrawn=True), replacing=broadcast)
            writes.write([writes.put(_partition(board), entry, replacing=None), mark], attempts)

    attempts.run(attempt)
    latest_numbers.drop(board)


def list_broadcasts(board: str, cursor: str | None) -> Json:
    """Newest first, a megabyte at a time."""
    log = _log(board)
    if cursor:
        log = log._replace(last=_key(bookmarks.read_times("cursor", [board], cursor, 1)[0]))
    entries, last_key = retried(reads.page, log, 2000)
    next_number = number_in(last_key) - 1 if last_key else 0
    return {
        "items": [_view(board, entry, clock.now()) for entry in entries if isinstance(entry, Broadcast)],
        "next_cursor": bookmarks.write("cursor", [board], next_number) if next_number else None,
    }


@process.remembered
def live_broadcasts(board: str, latest: int) -> list[Broadcast]:
    """In order. Some may expire while the list is remembered, but none can join it before `latest` moves."""
    return sorted((b for b in _unexpired(board, clock.now()) if b.number <= latest), key=lambda b: b.number)


@process.remembered
def withdrawals(board: str, after: int, latest: int) -> list[Withdrawal]:
    keys = Range(_partition(board), ordered("withdrawal", after + 1), ordered("withdrawal", latest), "live")
    return [entry for entry in reads.every(keys) if isinstance(entry, Withdrawal)]


def _unexpired(board: str, now: int) -> list[Broadcast]:
    keys = Range(_partition(board), ordered("expires", now + 1), ordered("expires", END_OF_TIME), "live")
    return [entry for entry in reads.every(keys) if isinstance(entry, Broadcast)]


def _end_of_log(board: str, consistent: bool = True) -> tuple[int, int]:
    """The last entry's number, and its bound on live broadcasts."""
    for entry in reads.page(_log(board), 1, consistent).items:
        return number_in(entry.key), getattr(entry, "live_at_most", settings().max_live_broadcasts)
    return 0, 0


def _view(board: str, broadcast: Broadcast, now: int) -> Json:
    return {
        "id": _id_of(board, broadcast),
        "state": "withdrawn" if broadcast.withdrawn else "expired" if broadcast.expires_at <= now else "active",
        "type": broadcast.type,
        "title": broadcast.title,
        "content": broadcast.content,
        "data": json.loads(broadcast.data),
        "sent_at": broadcast.sent_at,
        "expires_at": broadcast.expires_at,
    }


def _id_of(board: str, broadcast: Broadcast) -> str:
    return bookmarks.write("id", ["broadcast"], board, broadcast.key)


def _log(board: str) -> Range:
    return Range(_partition(board), _key(1), _key(END_OF_TIME), descending=True)


def _partition(board: str) -> str:
    return f"board#{board}"


def _key(number: int) -> str:
    return ordered("E", number)


# Each warm function asks a board every few seconds, however many polls it serves: no key gets hot.
latest_numbers = process.Expiring(lambda board: _end_of_log(board, consistent=False)[0], CACHE_SECONDS)
