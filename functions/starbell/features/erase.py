"""Physically removing a user, in steps that a crash can interrupt anywhere.

An inbox's head is emptied and marked first: from then on the inbox reads as empty and takes no writes, so a create
that arrives waits in the queue. The head and its directory entry go last, so that the next call finds what is left.
"""

import time
from typing import NamedTuple

from starbell import clock
from starbell.core.items import Item, is_kept
from starbell.core.model import HEAD, Head, Inbox, Star
from starbell.features import devices, retention
from starbell.store import inboxes, reads, writes
from starbell.store.reads import Range
from starbell.store.retry import Attempts, Conflict, retried

ITEMS_PER_STEP = writes.MAX_ACTIONS - 2
STEPS_PER_CALL = 25
SECONDS_PER_CALL = 3


class Progress(NamedTuple):
    removed: int
    done: bool


def erase(user_id: str) -> Progress:
    phones = devices.devices_of(user_id)
    for phone in phones:
        devices.remove(user_id, phone.platform, phone.token)
    removed, stop_at = len(phones), time.monotonic() + SECONDS_PER_CALL
    star_id = retried(inboxes.next_star, user_id)
    for _ in range(STEPS_PER_CALL):
        if star_id is None or time.monotonic() >= stop_at:
            break
        step = _step(Inbox(user_id, star_id))
        removed += step.removed
        if step.done:
            star_id = retried(inboxes.next_star, user_id, after=star_id)
    if star_id is None:
        retention.forget_user(user_id)
    return Progress(removed, done=star_id is None)


def _step(inbox: Inbox) -> Progress:
    attempts, partition = Attempts(), inboxes.partition(inbox)

    def attempt() -> Progress:
        stored = reads.get_one(partition, HEAD)
        head = stored if isinstance(stored, Head) else Head()
        items = _some_items(partition) if head.erasing or stored is None else []
        if not head.erasing and (stored or items):
            marked = writes.put(partition, Head(erasing=True, kept=head.kept, written_at=head.written_at), stored)
            writes.write([marked, inboxes.directory_entry(inbox)], attempts)
            return Progress(0, done=False)
        if items:
            # The head's condition also stops an eraser that fell behind from deleting rows of the user's next inbox.
            countdown = writes.put(partition, head._replace(kept=head.kept - sum(map(is_kept, items))), stored)
            writes.write([countdown, *(writes.discard(partition, item.key) for item in items)], attempts)
            return Progress(len(items), done=False)
        if head.kept > 0 and not head.is_settled(clock.real_now()):
            raise Conflict("the inbox's last change is still landing")
        entry = writes.discard(inboxes.directory(inbox.user_id), Star.key_for(inbox.star_id))
        writes.write([writes.delete(partition, head), entry], attempts)
        return Progress(1, done=True)

    return attempts.run(attempt)


def _some_items(partition: str) -> list[Item]:
    """Empty only if the head is all that is left."""
    items, last_key = reads.page(Range(partition), ITEMS_PER_STEP)
    others = [item for item in items if item.key != HEAD]
    return others or (reads.page(Range(partition).after(last_key), ITEMS_PER_STEP).items if last_key else [])
