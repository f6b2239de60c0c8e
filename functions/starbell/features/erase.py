"""Physically removing a user, in steps that a crash can interrupt anywhere.

An inbox's head is emptied and marked first: from then on the inbox reads as empty and takes no writes, so a create
that arrives waits in the queue. The head and its directory entry go last, so that the next call finds what is left.
"""

import time
from typing import NamedTuple

from starbell.core.model import HEAD, Head, Inbox, Star
from starbell.features import devices
from starbell.store import inboxes, reads, writes
from starbell.store.reads import Range
from starbell.store.retry import Attempts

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
    star_id = Attempts().run(lambda: inboxes.next_star(user_id))
    for _ in range(STEPS_PER_CALL):
        if star_id is None or time.monotonic() >= stop_at:
            break
        step = _step(Inbox(user_id, star_id))
        removed += step.removed
        if step.done:
            star_id = Attempts().run(lambda: inboxes.next_star(user_id, after=star_id))  # noqa: B023
    return Progress(removed, done=star_id is None)


def _step(inbox: Inbox) -> Progress:
    attempts, partition = Attempts(), inboxes.partition(inbox)

    def attempt() -> Progress:
        head = reads.get(partition, [HEAD])[HEAD]
        if not (isinstance(head, Head) and head.erasing):
            writes.write([writes.put(partition, Head(erasing=True), replacing=head)], attempts)
            return Progress(0, done=False)
        items, last_key = reads.page(Range(partition), ITEMS_PER_STEP)
        actions = [writes.discard(partition, item.key) for item in items if item.key != HEAD]
        if last_key or actions:
            # Without the check, a second eraser that fell behind could delete rows of the user's next inbox.
            writes.write([*actions, writes.require_unchanged(partition, head)], attempts)
            return Progress(len(actions), done=False)
        entry = writes.discard(inboxes.directory(inbox.user_id), Star.key_for(inbox.star_id))
        writes.write([writes.delete(partition, head), entry], attempts)
        return Progress(1, done=True)

    return attempts.run(attempt)
