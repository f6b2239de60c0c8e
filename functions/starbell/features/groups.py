"""`repeat = "group"`: everyone who acts on one target in one day shares a notification.

The row holds the count and the latest three actors. Each actor has a member item, whose key begins like their
plain rows' keys, so that a retract finds it the same way.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from starbell import clock
from starbell.core import repeats
from starbell.core.change import Change
from starbell.core.days import DAY, day_of
from starbell.core.ids import tag
from starbell.core.items import Item, ordered, stored
from starbell.core.model import Row, Subject, resting_key, row_id
from starbell.core.requests import Draft, Result
from starbell.settings import settings
from starbell.store import inboxes, reads
from starbell.store.lanes import Stretch
from starbell.store.retry import Conflict

ACTORS_SHOWN = 3
REDELIVERY_WINDOW = 15 * 60_000


@stored("member")
class Member(NamedTuple):
    key: str
    group_key: str
    group_serial: str  # a group that its owner deleted is followed by a new one at the same key
    at: int
    title: str
    data: str
    occurred_at: int
    requests: tuple[str, ...]
    content: str | None = None
    retracted: bool = False
    expires: int | None = None
    rev: str = ""

    @property
    def group_id(self) -> str:
        return row_id(self.group_key, self.group_serial)

    @property
    def live_key(self) -> str | None:
        return None if self.retracted or self.expires else ordered(_lane_of(self.group_serial), self.at)


def join(change: Change, draft: Draft, zone: ZoneInfo) -> Result:
    # The day is that of acceptance, so that the queue cannot move a request past midnight.
    group_key, member_key = _keys_on(draft.message.subject, day_of(draft.delivery.accepted_at, zone))
    group, member = change.get(Row, group_key), change.get(Member, member_key)
    is_open = group is not None and (change.head.lists(group) or repeats.can_return(change, group))
    requests = repeats.with_request(member.requests if member else (), draft)
    if member and (not member.retracted or not is_open):
        if draft.occurred_at > member.occurred_at:  # or a retract from before this repeat would take the actor
            change.put(member._replace(occurred_at=draft.occurred_at, requests=requests))
        return Result("suppressed", member.group_id)

    if group and is_open:
        joined = _with_actor(change, draft, group, is_returning=member is not None)
        change.put(joined)
        result = Result("restored" if member else "bumped", joined.id)
    else:
        joined = repeats.new_row(change, draft, group_key)._replace(actor_count=1)
        result = repeats.create(change, joined)

    message = draft.message
    words = message.title, message.data, draft.occurred_at, requests, message.content
    change.put(Member(member_key, group_key, joined.serial, change.head.clock, *words))
    return result


def _with_actor(change: Change, draft: Draft, group: Row, is_returning: bool) -> Row:
    earlier = (group.data, *group.earlier_actors)[: ACTORS_SHOWN - 1] if group.actor_count else ()
    joined = repeats.bumped(change, draft, group)._replace(
        actor_count=(group.actor_count or 0) + 1, earlier_actors=earlier, requests=()
    )
    is_read = not (change.head.counts(group) or group.retracted_unread)
    return joined._replace(at=group.at, read_at=group.read_at) if is_returning and is_read else joined


def recent_member_keys(subject: Subject, now: int) -> list[str]:
    if settings().types[subject.type].repeat != "group" or subject.actor_id is None:
        return []
    return [_keys_on(subject, day_of(moment, settings().time_zone))[1] for moment in (now, now - DAY)]


def retract_members(change: Change, items: Sequence[Item], occurred_at: int) -> int:
    """Takes the members among `items` out of their groups. Returns how many left a group that is listed."""
    leaving = [m for m in items if isinstance(m, Member) and not m.retracted and m.occurred_at <= occurred_at]
    departures = Counter((member.group_key, member.group_serial) for member in leaving)
    places = {group: [group[0], resting_key(*group)] for group in departures}  # a deleted group may have moved out
    inboxes.load_settled(change, [key for keys in places.values() for key in keys])
    for member in leaving:
        change.put(member._replace(retracted=True, **repeats.NO_WORDS))
    for item in items:  # a takedown must not pass over a group whose only members are still landing
        if isinstance(item, Row) and item.actor_count and (item.key, item.serial) not in departures:
            _latest_members(change, item, gone=0)
    total = 0
    for (key, serial), gone in departures.items():
        for group in (change.get(Row, place) for place in places[key, serial]):
            if group and group.serial == serial:
                total += gone if change.head.lists(group) else 0
                change.put(_without_actors(change, group, gone), visible=change.head.lists(group))
    return total


def _without_actors(change: Change, group: Row, gone: int) -> Row:
    remaining = (group.actor_count or 0) - gone
    if remaining <= 0:
        return repeats.retracted(change, group)._replace(actor_count=0, earlier_actors=())
    members = _latest_members(change, group, gone)
    if not members:  # they have expired, or were removed by hand
        return group._replace(actor_count=remaining, earlier_actors=(), **repeats.NO_WORDS)
    latest, *earlier = members
    return group._replace(
        actor_count=remaining,
        title=latest.title,
        content=latest.content,
        data=latest.data,
        earlier_actors=tuple(member.data for member in earlier),
    )


def _latest_members(change: Change, group: Row, gone: int) -> list[Member]:
    """Raises `Conflict` if the group counts actors whose items cannot be seen yet."""
    members = list(islice(_members(change, group, page_size=ACTORS_SHOWN + gone), ACTORS_SHOWN))
    is_short = len(members) < min((group.actor_count or 0) - gone, ACTORS_SHOWN)
    if is_short and change.head.lists(group) and not change.head.is_settled(clock.real_now()):
        raise Conflict("a group's latest member is still landing")
    return members


def _members(change: Change, group: Row, page_size: int) -> Iterator[Member]:
    """Those who stay in the group, the latest first."""
    rest: Stretch | None = Stretch(change.inbox, _lane_of(group.serial), after=0)
    while rest:
        items, last_key = reads.page(rest.keys("live", descending=True), page_size)
        inboxes.load_settled(change, [item.key for item in items])  # one may be leaving right now
        yield from (member for item in items if (member := change.get(Member, item.key)) and not member.retracted)
        rest = rest.before(last_key)


def _keys_on(subject: Subject, day: date) -> tuple[str, str]:
    """The group's key and the member's."""
    return subject.topic + tag("day", day.isoformat()), f"{subject.slot}#{day.isoformat()}"


def _days(draft: Draft, zone: ZoneInfo) -> set[date]:
    """Where an earlier delivery would be. The queue keeps a request's time, but Lambda gives it a new one."""
    delivery = draft.delivery
    earliest = delivery.accepted_at - (0 if delivery.from_queue or draft.idempotency_key else REDELIVERY_WINDOW)
    return {day_of(earliest, zone), day_of(delivery.accepted_at, zone)}


def _keys(draft: Draft, zone: ZoneInfo) -> list[str]:
    return [key for day in sorted(_days(draft, zone)) for key in _keys_on(draft.message.subject, day)]


def _applied(change: Change, draft: Draft, zone: ZoneInfo) -> str | None:
    for day in _days(draft, zone):
        member = change.get(Member, _keys_on(draft.message.subject, day)[1])
        if member and draft.serial in member.requests:
            return member.group_id
    return None


def _lane_of(group_serial: str) -> str:
    """Members share the live index with rows, under a name that no type can have."""
    return f"@{group_serial}"


POLICY = repeats.Policy(_keys, _applied, join)
