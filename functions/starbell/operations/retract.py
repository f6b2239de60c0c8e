"""Taking notifications back: an unlike, or the takedown of a target."""

import time
from typing import NamedTuple

from starbell.core import repeats
from starbell.core.change import Change
from starbell.core.items import Item
from starbell.core.model import Row, Tombstone, resting_key
from starbell.core.requests import Retraction
from starbell.errors import Unavailable
from starbell.operations import markers
from starbell.operations.extensions import Extensions
from starbell.operations.watermarks import require_arrivals_visible
from starbell.store import inboxes, reads
from starbell.store.reads import Range
from starbell.store.retry import Conflict

ITEMS_PER_STEP = 48  # each may change one more item, and a transaction holds 100
STEPS_PER_CALL = 20
SECONDS_PER_CALL = 2
RESUMABLE_FOR = 300_000


class Progress(NamedTuple):
    retracted: int
    done: bool


def retract(retraction: Retraction, extensions: Extensions) -> Progress:
    """Works in steps, each a transaction that leaves the badge exact. The tombstone keeps the place between calls."""
    keys = [Tombstone.key_for(retraction.prefix), markers.delivery_key(retraction.delivery)]
    total, stop_at = 0, time.monotonic() + SECONDS_PER_CALL
    for _ in range(STEPS_PER_CALL):
        try:
            _, step = inboxes.transact(
                retraction.inbox, lambda change: _step(change, retraction, extensions), extensions.steps, keys
            )
        except Unavailable:
            if not total:
                raise
            break  # the caller should hear of what was done
        total += step.retracted
        if step.done:
            return Progress(total, done=True)
        if time.monotonic() >= stop_at:
            break
    return Progress(total, done=False)


def _step(change: Change, retraction: Retraction, extensions: Extensions) -> Progress:
    delivery_key = markers.delivery_key(retraction.delivery)
    if markers.find(change, delivery_key):
        return Progress(0, done=True)
    tombstone = _tombstone_to_work_on(change, retraction)
    if tombstone is None:  # delivered again, it would have a later time, and something to take
        change.put(markers.new(delivery_key, change.now, markers.QUEUE_LIFETIME))
        change.writes_head = True  # or the marker could land after an erase
        return Progress(0, done=True)
    if tombstone.resume_after is None:
        require_arrivals_visible(change, retraction.subject.type)
        inboxes.load_settled(change, extensions.recent_keys(retraction.subject, change.now))  # waits for them to land

    matches = Range.starting_with(inboxes.partition(change.inbox), retraction.prefix).after(tombstone.resume_after)
    items, last_key = reads.page(matches, ITEMS_PER_STEP)
    # A row that looks untouchable may be in the middle of being restored or bumped.
    inboxes.load_settled(change, [item.key for item in items])
    items = [current for item in items if (current := change.stored[item.key])]

    _require_moves_visible(change, items, last_key)

    rows = [item for item in items if isinstance(item, Row) and item.actor_count is None]
    taken = [row for row in rows if row.retracted_at is None and row.occurred_at <= tombstone.occurred_at]
    count = sum(map(change.head.lists, taken))  # a deleted row only loses its words
    for row in taken:
        change.put(repeats.retracted(change, row), visible=change.head.lists(row))
    count += extensions.retract(change, items, tombstone.occurred_at)

    change.put(tombstone._replace(resume_after=last_key, touched_at=change.now))
    change.edit_head(retracted_at=max(change.head.retracted_at, tombstone.occurred_at))
    if last_key is None:
        change.put(markers.new(delivery_key, change.now, markers.QUEUE_LIFETIME))
    return Progress(count, done=last_key is None)


def _require_moves_visible(change: Change, items: list[Item], last_key: str | None) -> None:
    """A query can see a slot's new row and not yet the row that moved out for it."""
    moved = {resting_key(item.slot, item.follows) for item in items if isinstance(item, Row) and item.follows}
    missing = sorted(moved.difference(item.key for item in items))
    inboxes.load_settled(change, missing)
    if any(change.stored[key] and (last_key is None or key < last_key) for key in missing):
        raise Conflict("the inbox's last change is still landing")


def _tombstone_to_work_on(change: Change, retraction: Retraction) -> Tombstone | None:
    """An unfinished pass to go on with, a new one, or None if an earlier pass did all that this one would."""
    key = Tombstone.key_for(retraction.prefix)
    occurred_at = retraction.delivery.accepted_at if retraction.occurred_at is None else retraction.occurred_at
    earlier = change.get(Tombstone, key)
    if earlier and earlier.resume_after:
        # A caller who gives no time gets a new one with each call, and would otherwise start over for ever.
        calls_again = retraction.occurred_at is None and change.now - earlier.touched_at < RESUMABLE_FOR
        if calls_again or occurred_at <= earlier.occurred_at:
            return earlier
    elif earlier and occurred_at < earlier.occurred_at:
        return None
    return Tombstone(key, occurred_at, change.now)
