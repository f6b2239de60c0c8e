"""Everything that is held on a user, in pages: their devices, then each of their inboxes."""

import json
from typing import Any

from starbell.core import bookmarks
from starbell.core.change import Change
from starbell.core.items import KIND_NAMES, Item
from starbell.core.model import Head, Inbox, Row
from starbell.core.views import Json, counts
from starbell.features import devices
from starbell.features.preferences import Preferences
from starbell.operations.listing import present
from starbell.store import inboxes, reads
from starbell.store.reads import Range
from starbell.store.retry import retried

PAGE_SIZE = 500  # or a megabyte, whichever is less


def export_page(user_id: str, cursor: str | None) -> Json:
    star_id, key = bookmarks.read("cursor", [user_id], cursor, 2) if cursor else ("", "")
    items = [] if cursor else [{"kind": "device", **device.view()} for device in devices.devices_of(user_id)]
    if not key:  # the last page finished its inbox
        star_id = retried(inboxes.next_star, user_id, after=star_id) or ""
    if not star_id:
        return {"items": items, "next_cursor": None}

    inbox = Inbox(user_id, star_id)
    held, last_key = retried(_inbox_page, inbox, key)
    has_more = last_key or retried(inboxes.next_star, user_id, after=star_id)
    next_cursor = bookmarks.write("cursor", [user_id], star_id, last_key or "") if has_more else None
    return {"items": items + held, "next_cursor": next_cursor}


def _inbox_page(inbox: Inbox, after: str) -> tuple[list[Json], str | None]:
    change = inboxes.load(inbox)
    items, last_key = reads.page(Range(inboxes.partition(inbox)).after(after), PAGE_SIZE)
    rows = [item for item in items if isinstance(item, Row)]
    notifications = [_notification(change, row, view) for row, view in zip(rows, present(change, rows), strict=True)]
    others = [{**inbox._asdict(), **_other(item)} for item in items if not isinstance(item, Row)]
    return others + notifications, last_key


def _notification(change: Change, row: Row, view: Json) -> Json:
    return {
        "kind": "notification",
        **view,
        "is_listed": change.head.lists(row),
        "occurred_at": row.occurred_at,
        "deleted_at": row.deleted_at,
        "retracted_at": row.retracted_at,
    }


def _other(item: Item) -> Json:
    if isinstance(item, Head):
        return {"kind": "counts", **counts(item, item.lanes)}
    if isinstance(item, Preferences):
        return {"kind": "preferences", **item.view()}
    record: Any = item
    fields = {name: value for name, value in record._asdict().items() if name not in ("rev", "requests")}
    if "data" in fields:
        fields["data"] = json.loads(fields["data"])
    return {"kind": KIND_NAMES.get(type(item), "damaged"), **fields}
