"""`RetentionDays`: old notifications leave list and count at once, and the table later.

Leaving is a clear-history with an older cutoff. Only what lies behind a saved watermark is ever given a TTL, so no
counter depends on when TTL runs, and raising the setting cannot bring back a row that TTL is about to take.
"""

import time
from typing import Any, NamedTuple

from starbell import clock
from starbell.core.change import Change
from starbell.core.days import DAY
from starbell.core.items import Item, stored
from starbell.core.model import Inbox, ReadAll, Row, Tombstone
from starbell.errors import Misconfigured, Unavailable
from starbell.features.groups import Member
from starbell.operations import markers
from starbell.operations.bulk import clear_before
from starbell.operations.watermarks import UnreadCounter
from starbell.settings import settings
from starbell.store import inboxes, reads, writes
from starbell.store.retry import retried

SWEEP_PARTITION = "retention"
ITEMS_PER_SCAN = 1000
ITEMS_PER_COMMIT = 48
RESERVE_SECONDS = 20
REST_BETWEEN_SWEEPS = DAY


@stored("sweep")
class Sweep(NamedTuple):
    """How far the scheduled sweep of the table has come."""

    key: str = "SWEEP"
    place: tuple[str, ...] = ()
    finished_at: int | None = None
    rev: str = ""


def hide_expired(change: Change) -> None:
    """A step before every operation. It writes only when a count changes."""
    if settings().retention_days:
        clear_before(change, list(change.head.lanes), _cutoff(change.now), UnreadCounter())


def sweep(seconds_left: float) -> dict[str, Any]:
    """Gives a TTL to what retention has passed, for as long as time allows, and notes where to go on."""
    stop_at = time.monotonic() + seconds_left - min(RESERVE_SECONDS, seconds_left / 2)
    progress = _saved_progress()
    is_resting = progress.finished_at is not None and 0 <= clock.now() - progress.finished_at < REST_BETWEEN_SWEEPS
    if is_resting or not settings().retention_days:
        return {"stamped": 0, "done": True}
    place, stamped = progress.place, 0
    while True:
        place, count = _sweep_page(place)
        stamped += count
        progress = Sweep(place=place, finished_at=None if place else clock.now())
        writes.write_regardless(writes.overwrite(SWEEP_PARTITION, progress))
        if not place or time.monotonic() >= stop_at:
            return {"stamped": stamped, "done": not place}


def forget_user(user_id: str) -> None:
    """The sweep's place is a key, which names a user. If it is this one, the sweep starts over."""
    for partition in _saved_progress().place[:1]:
        inbox = inboxes.inbox_of(partition)
        if partition == inboxes.directory(user_id) or (inbox and inbox.user_id == user_id):
            writes.write_regardless(writes.overwrite(SWEEP_PARTITION, Sweep()))


def _saved_progress() -> Sweep:
    saved = retried(reads.get_one, SWEEP_PARTITION, Sweep().key)
    return saved if isinstance(saved, Sweep) else Sweep()


def _sweep_page(place: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
    items, next_place = retried(reads.scan, place, ITEMS_PER_SCAN)
    due: dict[Inbox, list[str]] = {}
    for partition, item in items:
        if _is_due(item, clock.now()) and (inbox := inboxes.inbox_of(partition)):
            due.setdefault(inbox, []).append(item.key)
    batches = [
        (inbox, keys[start : start + ITEMS_PER_COMMIT])
        for inbox, keys in due.items()
        for start in range(0, len(keys), ITEMS_PER_COMMIT)
    ]
    return next_place, sum(_stamp(inbox, keys) for inbox, keys in batches)


def _stamp(inbox: Inbox, keys: list[str]) -> int:
    def decide(change: Change) -> int:
        items: list[Any] = [item for item in change.stored.values() if item and _is_due(item, change.now)]
        expires = (min(change.now, clock.real_now()) + DAY) // 1000
        for item in items:
            change.put(item._replace(expires=expires), visible=False)  # the watermark is saved in the same commit
        return len(items)

    try:
        return inboxes.transact(inbox, decide, [hide_expired], keys)[1]
    except (Unavailable, Misconfigured):
        return 0  # one busy or damaged inbox must not stop the sweep; the next one will try it again


def _is_due(item: Item, now: int) -> bool:
    match item:
        case Row(expires=None):
            return item.created_at < _cutoff(now)
        case ReadAll(expires=None):
            return item.through // 1000 < _cutoff(now)
        case Member(expires=None):  # its group can be bumped until the end of that day
            return item.at // 1000 < _cutoff(now) - 2 * DAY
        case Tombstone(expires=None):  # the queue can still bring a create that it makes stale
            return max(item.touched_at, item.occurred_at) < min(_cutoff(now), now - markers.QUEUE_LIFETIME)
    return False


def _cutoff(now: int) -> int:
    return now - settings().retention_days * DAY
