"""Read-all and clear-history. Both move watermarks in the head and touch no row."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from starbell.core import bookmarks, spans
from starbell.core.change import Change
from starbell.core.days import start_of_day
from starbell.core.items import ordered
from starbell.core.model import Head, Inbox, ReadAll
from starbell.operations.extensions import Extensions
from starbell.operations.watermarks import UnreadCounter
from starbell.store import inboxes


def mark_all_as_read(inbox: Inbox, type_names: Sequence[str], as_of: str | None, extensions: Extensions) -> Head:
    seen_through = None if as_of is None else bookmarks.read_times("as_of", inbox, as_of, 1)[0]
    counter = UnreadCounter()

    def decide(change: Change) -> None:
        for name in type_names:
            lane = change.head.lane(name)
            through = lane.newest if seen_through is None else min(seen_through, lane.newest)
            if through <= lane.unread_after:
                continue
            left = counter.left_after(change, name, through)
            if spans.total_rows(left) != lane.unread:
                change.move_watermarks(name, left, read_through=through)
                change.put(ReadAll(ordered(ReadAll.prefix(name), through), through, change.now))

    return inboxes.transact(inbox, decide, extensions.steps)[0]


def clear_history(inbox: Inbox, type_names: Sequence[str], zone: ZoneInfo, extensions: Extensions) -> Head:
    counter = UnreadCounter()

    def decide(change: Change) -> None:
        if clear_before(change, type_names, start_of_day(change.now, zone), counter):
            change.is_visible = True
        # Also saves what retention has hidden only in memory, or raising it would bring cleared rows back.
        change.writes_head |= change.head != change.stored_head

    return inboxes.transact(inbox, decide, extensions.steps)[0]


def clear_before(change: Change, type_names: Sequence[str], moment: int, counter: UnreadCounter) -> bool:
    """Takes everything created before `moment` out of list and count. Says whether any watermark moved."""
    before = change.head
    for name in type_names:
        lane = change.head.lane(name)
        through = min(moment * 1000 - 1, lane.newest)
        if through > lane.cleared_through:
            change.move_watermarks(name, counter.left_after(change, name, through), cleared_through=through)
    return change.head is not before
