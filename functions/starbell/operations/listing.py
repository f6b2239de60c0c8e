"""The badge, and a page of the list."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from starbell import parallel
from starbell.core import bookmarks, views
from starbell.core.change import Change
from starbell.core.days import start_of_day
from starbell.core.model import Head, Inbox, Row
from starbell.errors import InvalidRequest
from starbell.operations.extensions import Extensions
from starbell.settings import settings
from starbell.store import inboxes, lanes
from starbell.store.lanes import END_OF_TIME, Chunk, Stretch

MAX_PAGE_SIZE = 100
MAX_DEPTH = 2000
LARGEST_CHUNK = 250
FULLY_READ_LANES = 3  # with more lanes than this, each starts with a share of the page


class PageRequest(NamedTuple):
    type_names: Sequence[str]
    tab: str | None
    only_unread: bool
    page: int
    page_size: int
    cursor: str | None
    zone: ZoneInfo


def current_head(inbox: Inbox, extensions: Extensions) -> Head:
    return inboxes.transact(inbox, lambda change: None, extensions.steps)[0]


def list_page(inbox: Inbox, wanted: PageRequest, extensions: Extensions) -> views.Json:
    skipped = (wanted.page - 1) * wanted.page_size
    if skipped >= MAX_DEPTH:
        raise InvalidRequest(f"page reaches {MAX_DEPTH:,} notifications deep; past that, use cursor")
    if skipped and wanted.cursor:
        raise InvalidRequest("give page or cursor, not both")
    place = bookmarks.read_times("cursor", inbox, wanted.cursor, 2) if wanted.cursor else None

    def read(change: Change) -> views.Json:
        # A cursor carries its first page's midnight, so that the tabs hold still while someone pages.
        before, midnight = place or (END_OF_TIME, max(start_of_day(change.now, wanted.zone), 0) * 1000)
        stretches = _stretches(change, wanted, before, midnight)
        needed = skipped + wanted.page_size + 1  # one more tells whether more exist
        rows = list(islice(_merged(stretches, needed, wanted.only_unread), skipped, needed))
        has_more = len(rows) > wanted.page_size
        del rows[wanted.page_size :]
        return {
            "items": present(change, rows),
            "page": wanted.page,
            "page_size": wanted.page_size,
            "has_more": has_more,
            "next_cursor": bookmarks.write("cursor", inbox, rows[-1].at, midnight) if has_more else None,
            "as_of": bookmarks.write("as_of", inbox, change.head.clock),
        }

    return inboxes.transact(inbox, read, extensions.steps)[1]


def present(change: Change, rows: Sequence[Row]) -> list[views.Json]:
    """The rows as callers see them. Those that a read-all passed get its time as their `read_at`."""
    inbox, head = change.inbox, change.head
    passed: dict[str, list[int]] = {}
    for row in rows:
        if row.read_at is None and row.at <= head.lane(row.type).read_through and not row.retracted_unread:
            passed.setdefault(row.type, []).append(row.at)
    # A read-all whose record is not visible yet is the head's latest change.
    read_at = {at: head.updated_at for times in passed.values() for at in times}
    for found in parallel.each(lambda name: lanes.read_all_times(inbox, name, passed[name]), list(passed)):
        read_at |= found
    templates = {name: notification_type.link for name, notification_type in settings().types.items()}
    return [views.notification(inbox, row, templates.get(row.type), read_at.get(row.at, row.read_at)) for row in rows]


def _stretches(change: Change, wanted: PageRequest, before: int, midnight: int) -> list[Stretch]:
    stretches = []
    for name in wanted.type_names:
        lane = change.head.lane(name)
        after = lane.unread_after if wanted.only_unread else lane.cleared_through
        after = max(after, midnight - 1) if wanted.tab == "today" else after
        through = (min(before, midnight) if wanted.tab == "history" else before) - 1
        if after < min(through, lane.newest) and (lane.unread or not wanted.only_unread):
            stretches.append(Stretch(change.inbox, name, after, through))
    return stretches


def _merged(stretches: list[Stretch], needed: int, only_unread: bool) -> Iterator[Row]:
    """All lanes' rows, newest first, read only as far as they are taken."""

    def rows_from(chunk: Chunk) -> Iterator[Row]:
        # Unread rows are mostly the newest, where the live index is cheaper. Past those, it could be all read rows.
        more = lanes.newest_unread_rows if only_unread else lanes.newest_rows
        while True:
            yield from (row for row in chunk.rows if row.is_live and not (only_unread and row.read_at is not None))
            if chunk.rest is None:
                return
            chunk = more(chunk.rest, min(needed, LARGEST_CHUNK))

    share = FULLY_READ_LANES / max(len(stretches), FULLY_READ_LANES)
    first_size = math.ceil(min(needed, MAX_PAGE_SIZE + 1) * share)
    first_chunks = parallel.each(lambda stretch: lanes.newest_rows(stretch, first_size), stretches)
    seen = set()  # a row that is being moved or bumped can show up twice
    for row in heapq.merge(*map(rows_from, first_chunks), key=lambda row: -row.at):
        if (identity := (row.slot, row.serial)) not in seen:
            seen.add(identity)
            yield row
