"""Counting the unread rows past a watermark, without trusting a query that saw half of a transaction."""

from starbell import clock
from starbell.core import spans
from starbell.core.change import Change
from starbell.core.spans import Span, Spans
from starbell.store import lanes
from starbell.store.retry import Conflict


class UnreadCounter:
    """Lives for one request, so that a retry does not query a span that has not changed."""

    def __init__(self) -> None:
        self._times: dict[tuple[str, Span], list[int]] = {}

    def left_after(self, change: Change, type_name: str, watermark: int) -> Spans:
        """The spans of the rows that stay unread when everything up to `watermark` is read or cleared."""
        lane = change.head.lane(type_name)
        if watermark >= lane.newest:
            return ()
        position = spans.position_of(lane.spans, watermark + 1)
        if position < 0 or lane.spans[position].after == watermark:
            return lane.spans[max(position, 0) :]
        known = type_name, lane.spans[position]
        if known not in self._times:
            self._times[known] = _times_in(change, type_name, position, position + 1)
        later = [at for at in self._times[known] if at > watermark]
        return spans.covering(later) + lane.spans[position + 1 :]


def require_arrivals_visible(change: Change, type_name: str) -> None:
    """Raises `Conflict` unless a query would now find the rows that the head's latest commits added."""
    span_count = len(change.head.lane(type_name).spans)
    if span_count and not change.head.is_settled(clock.real_now()):
        _times_in(change, type_name, max(span_count - 2, 0), span_count)


def _times_in(change: Change, type_name: str, start: int, stop: int) -> list[int]:
    lane = change.head.lane(type_name)
    expected = lane.spans[start]
    for span in lane.spans[start + 1 : stop]:
        expected = expected.plus(span.rows, span.digest)
    through = lane.spans[stop].after if stop < len(lane.spans) else lane.newest
    times = lanes.unread_times(lanes.Stretch(change.inbox, type_name, expected.after, through))
    # In a settled inbox a difference means a manual edit, and then the rows are right.
    if spans.summary(expected.after, times) != expected and not change.head.is_settled(clock.real_now()):
        raise Conflict("the inbox's rows and counters disagree; if that lasts, run `starbell audit`")
    return times
