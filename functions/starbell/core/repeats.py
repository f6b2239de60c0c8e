"""What becomes of a new notification, given the one before it: `cooldown`, `daily` and `keep`."""

from collections.abc import Callable
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from starbell.core.change import Change
from starbell.core.days import start_of_day
from starbell.core.model import Row, resting_key
from starbell.core.requests import Draft, Result

REMEMBERED_REQUESTS = 3
NO_WORDS: dict[str, Any] = {"title": "", "content": None, "data": "{}"}  # what is retracted no longer names its actor


class Policy(NamedTuple):
    """One value of `repeat`."""

    keys: Callable[[Draft, ZoneInfo], list[str]]  # what to read first
    applied: Callable[[Change, Draft, ZoneInfo], str | None]  # the id, if this very request already took effect
    decide: Callable[[Change, Draft, ZoneInfo], Result]


def cooldown(change: Change, draft: Draft, zone: ZoneInfo) -> Result:
    slot = draft.message.subject.slot
    latest = change.get(Row, slot)
    if latest and draft.delivery.in_doubt and _has_overtaken(latest, draft):
        # Applied or not, it has been overtaken, and applying it now could be its second effect.
        return _suppress(change, draft, latest)
    if latest and change.head.counts(latest):
        change.put(bumped(change, draft, latest))
        return Result("bumped", latest.id)
    if latest and max(change.now - latest.created_at, 0) < draft.message.type.cooldown_seconds * 1000:
        return _restore_or_suppress(change, draft, latest)
    return create(change, new_row(change, draft, slot))


def daily(change: Change, draft: Draft, zone: ZoneInfo) -> Result:
    slot = draft.message.subject.slot
    latest = change.get(Row, slot)
    if latest and latest.created_at >= start_of_day(change.now, zone):
        return _restore_or_suppress(change, draft, latest)
    return create(change, new_row(change, draft, slot))


def keep(change: Change, draft: Draft, zone: ZoneInfo) -> Result:
    return create(change, new_row(change, draft, _own_key(draft)))


def new_row(change: Change, draft: Draft, key: str) -> Row:
    message = draft.message
    at = change.next_at()
    return Row(
        key, draft.serial, message.type.name, at, message.title, message.data, draft.occurred_at, message.content
    )


def create(change: Change, row: Row) -> Result:
    if earlier := change.get(Row, row.key):
        # The slot is for the latest. The earlier row moves out and keeps its id.
        change.put(earlier._replace(key=resting_key(earlier.slot, earlier.serial), follows=None))
        row = row._replace(follows=earlier.serial)
    change.put(row)
    change.created.add(row.id)
    return Result("created", row.id)


def bumped(change: Change, draft: Draft, row: Row) -> Row:
    """The row at the top of the list, unread, with the draft's words."""
    return _reworded(draft, row)._replace(at=change.next_at(), read_at=None)


def retracted(change: Change, row: Row) -> Row:
    # A later read-all passes over it unseen, so the row itself must remember that it was unread.
    return row._replace(retracted_at=change.now, retracted_unread=change.head.counts(row), **NO_WORDS)


def can_return(change: Change, row: Row) -> bool:
    """Whether the row is retracted and may come back. What its owner deleted may not."""
    if row.retracted_at is None or row.deleted_at is not None:
        return False
    return row.retracted_unread or row.at > change.head.lane(row.type).cleared_through


def with_request(requests: tuple[str, ...], draft: Draft) -> tuple[str, ...]:
    return (*requests, draft.serial)[-REMEMBERED_REQUESTS:]


def _has_overtaken(row: Row, draft: Draft) -> bool:
    return row.retracted_at is None and row.created_at > draft.delivery.accepted_at


def _restore_or_suppress(change: Change, draft: Draft, row: Row) -> Result:
    if not can_return(change, row):
        return _suppress(change, draft, row)
    change.put(bumped(change, draft, row) if row.retracted_unread else _reworded(draft, row))
    return Result("restored", row.id)


def _suppress(change: Change, draft: Draft, row: Row) -> Result:
    if change.head.counts(row) and draft.occurred_at > row.occurred_at:
        change.put(_noted(draft, row), visible=False)  # or a retract from before this repeat would take the row
    return Result("suppressed", row.id)


def _reworded(draft: Draft, row: Row) -> Row:
    message = draft.message
    live = _noted(draft, row)._replace(retracted_at=None, retracted_unread=False, expires=None)
    return live._replace(title=message.title, content=message.content, data=message.data)


def _noted(draft: Draft, row: Row) -> Row:
    requests = with_request(row.requests, draft)
    return row._replace(occurred_at=max(row.occurred_at, draft.occurred_at), requests=requests)


def _own_key(draft: Draft) -> str:
    """Where the row that this request creates will come to rest."""
    return resting_key(draft.message.subject.slot, draft.serial)


def _slot_keys(draft: Draft, zone: ZoneInfo) -> list[str]:
    # An idempotency key's marker already tells of a second delivery, which saves a read.
    slot = draft.message.subject.slot
    return [slot] if draft.idempotency_key and not draft.delivery.from_queue else [slot, _own_key(draft)]


def _applied(change: Change, draft: Draft, zone: ZoneInfo) -> str | None:
    for key in (draft.message.subject.slot, _own_key(draft)):
        row = change.get(Row, key)
        if row and draft.serial in (row.serial, *row.requests):
            return row.id
    return None


POLICIES = {
    "cooldown": Policy(_slot_keys, _applied, cooldown),
    "daily": Policy(_slot_keys, _applied, daily),
    "keep": Policy(lambda draft, zone: [_own_key(draft)], _applied, keep),
}
