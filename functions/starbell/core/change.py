"""A working copy of an inbox. Rules edit it, and the store commits it as one transaction."""

from typing import Any

from starbell.core import spans
from starbell.core.items import Item, ItemT, is_kept
from starbell.core.model import Head, Inbox, Lane, Marker, Row
from starbell.core.spans import Spans


class Change:
    def __init__(self, inbox: Inbox, head: Head, now: int) -> None:
        self.inbox = inbox
        self.now = now
        self.head = self.stored_head = head
        self.stored: dict[str, Item | None] = {}  # as read; None if the key was empty
        self.written: dict[str, Item] = {}
        self.created: set[str] = set()  # the ids that deserve a push
        self.writes_head = False
        self.is_visible = False  # whether the owner could tell

    @property
    def is_pending(self) -> bool:
        return self.writes_head or bool(self.written)

    @property
    def is_ahead_of_head(self) -> bool:
        """Whether something that was read comes from a commit that the head does not show yet."""
        return any(getattr(item, "at", 0) > self.stored_head.clock for item in self.stored.values())

    def get(self, kind: type[ItemT], key: str) -> ItemT | None:
        item = self.written.get(key) or self.stored.get(key)
        return item if isinstance(item, kind) else None

    def put(self, item: Item, visible: bool = True) -> None:
        """Counters follow rows here and in `move_watermarks`, and nowhere else."""
        if isinstance(item, Row):
            self._recount(self.get(Row, item.key), item)
            self.is_visible |= visible
        self.written[item.key] = item
        # A marker guards itself, and leaving the head alone keeps duplicates out of a busy inbox's races.
        self.writes_head |= not (isinstance(item, Marker) and self.head.rev)

    def edit_head(self, **fields: Any) -> None:
        self.head = self.head._replace(**fields)
        self.writes_head = True

    def next_at(self, moment: int | None = None) -> int:
        """A time for the top of the list: `moment` (or now), unless the inbox's clock is already past it."""
        self.edit_head(clock=max((self.now if moment is None else moment) * 1000, self.head.clock + 1))
        return self.head.clock

    def move_watermarks(self, type_name: str, left: Spans, **watermarks: int) -> None:
        """`left` is what stays unread. If that is all there was, the move is saved only along with other changes."""
        lane = self.head.lane(type_name)
        unread = spans.total_rows(left)
        self.writes_head |= left != lane.spans
        self.is_visible |= unread != lane.unread
        self._set_lane(type_name, lane._replace(unread=unread, spans=left, **watermarks))

    def seal(self, real_now: int) -> None:
        """Gives the head its final form, just before the commit."""
        lanes = self.head.lanes
        compact = spans.compacted({name: lane.spans for name, lane in lanes.items()})
        added = sum(is_kept(new) - is_kept(self.stored.get(key)) for key, new in self.written.items())
        self.edit_head(
            lanes={name: lanes[name]._replace(spans=compact[name]) for name in lanes},
            kept=self.head.kept + added,
            written_at=real_now,
        )
        if self.is_visible:
            # Starting from the time puts a new inbox's versions above those of one that was erased.
            self.edit_head(version=(self.head.version or real_now * 1000) + 1, updated_at=self.now)

    def _recount(self, old: Row | None, new: Row) -> None:
        if old and self.head.counts(old):
            lane = self.head.lane(old.type)
            self._set_lane(old.type, lane._replace(unread=lane.unread - 1, spans=spans.without_row(lane.spans, old.at)))
        if self.head.counts(new):
            lane = self.head.lane(new.type)
            grown = spans.with_row(lane.spans, new.at, is_newest=new.at > lane.newest)
            self._set_lane(
                new.type, lane._replace(unread=lane.unread + 1, spans=grown, newest=max(lane.newest, new.at))
            )

    def _set_lane(self, type_name: str, lane: Lane) -> None:
        self.head = self.head._replace(lanes={**self.head.lanes, type_name: lane})
