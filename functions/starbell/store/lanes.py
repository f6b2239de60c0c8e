"""One type's rows in order of time, through the two indexes."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from starbell.core.items import number_in, ordered
from starbell.core.model import Inbox, ReadAll, Row
from starbell.store import reads
from starbell.store.inboxes import partition
from starbell.store.reads import Range

END_OF_TIME = 10**18 - 1


class Stretch(NamedTuple):
    """The part of a lane later than `after`, up to and including `through`."""

    inbox: Inbox
    type: str
    after: int
    through: int = END_OF_TIME

    def keys(self, index: str, descending: bool = False) -> Range:
        first, last = ordered(self.type, self.after + 1), ordered(self.type, self.through)
        return Range(partition(self.inbox), first, last, index, descending)

    def before(self, index_key: str | None) -> "Stretch | None":
        return self._replace(through=number_in(index_key) - 1) if index_key else None


class Chunk(NamedTuple):
    rows: Iterable[Row]  # newest first
    rest: Stretch | None


def newest_rows(stretch: Stretch, limit: int) -> Chunk:
    items, last_key = reads.lazy_page(stretch.keys("live", descending=True), limit)
    return Chunk((item for item in items if isinstance(item, Row)), stretch.before(last_key))


def newest_unread_rows(stretch: Stretch, limit: int) -> Chunk:
    """Costs a read unit a row, however many read rows lie between them."""
    entries, last_key = reads.key_page(stretch.keys("unread", descending=True), limit)
    items = reads.get(partition(stretch.inbox), [key for _, key in entries])
    # A row that changed between the two reads no longer belongs here.
    rows = [row for place, key in entries if isinstance(row := items[key], Row) and row.unread_key == place]
    return Chunk(rows, stretch.before(last_key))


def all_rows(stretch: Stretch) -> Iterator[Row]:
    return (item for item in reads.every(stretch.keys("live")) if isinstance(item, Row))


def unread_times(stretch: Stretch) -> list[int]:
    return [number_in(place) for place in reads.every_place(stretch.keys("unread"))]


def read_all_times(inbox: Inbox, type_name: str, row_times: Iterable[int]) -> dict[int, int]:
    """For each row's `at`, when the first read-all to pass it happened."""
    prefix, pending, found = ReadAll.prefix(type_name), sorted(row_times), {}
    while pending:
        keys = Range(partition(inbox), ordered(prefix, pending[0]), ordered(prefix, END_OF_TIME))
        records = [item for item in reads.page(keys, len(pending)).items if isinstance(item, ReadAll)]
        if not records or records[-1].through < pending[0]:
            break
        for at in pending:
            if at <= records[-1].through:
                found[at] = records[bisect_left(records, at, key=lambda record: record.through)].read_at
        pending = [at for at in pending if at not in found]
    return found
