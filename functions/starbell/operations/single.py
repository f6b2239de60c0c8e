"""Reading or deleting one notification."""

from collections.abc import Callable

from starbell.core.change import Change
from starbell.core.model import Head, Inbox, Row, row_keys
from starbell.errors import NotFound
from starbell.operations.extensions import Extensions
from starbell.store import inboxes
from starbell.store.retry import Attempts


def mark_as_read(inbox: Inbox, notification_id: str, extensions: Extensions) -> Head:
    def mark(change: Change, row: Row) -> None:
        if change.head.counts(row):
            change.put(row._replace(read_at=change.now))

    return _edit(inbox, notification_id, mark, extensions)


def delete(inbox: Inbox, notification_id: str, extensions: Extensions) -> Head:
    def mark(change: Change, row: Row) -> None:
        # What is retracted, or hidden by retention so far only in memory, is marked too: it must never come back.
        if change.stored_head.lists(row) or (row.retracted_at is not None and row.deleted_at is None):
            change.put(row._replace(deleted_at=change.now), visible=change.head.lists(row))

    return _edit(inbox, notification_id, mark, extensions)


def _edit(inbox: Inbox, notification_id: str, edit: Callable[[Change, Row], None], extensions: Extensions) -> Head:
    keys, attempts = row_keys(notification_id), Attempts()

    def decide(change: Change) -> tuple[bool, bool]:
        rows = [row for key in keys if (row := change.get(Row, key)) and row.id == notification_id]
        if rows:
            edit(change, rows[0])
        return bool(rows), change.is_pending

    head, (found, changed) = inboxes.transact(inbox, decide, extensions.steps, keys, attempts)
    if keys and not changed:
        # No commit has checked that what was read belongs together, and a row can move between its two keys.
        head, (found, _) = inboxes.transact(inbox, decide, extensions.steps, keys, attempts, snapshot=True)
    if not found:
        raise NotFound("id: this inbox has no such notification")
    return head
