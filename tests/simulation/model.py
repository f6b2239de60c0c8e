"""What an inbox should hold, written without any of the service's code: sets of rows, and no counters.

Time is counted in ticks of seven hours, each starting at half past. No cooldown, midnight or expiry then falls
within reach of clock skew, so the model never has to guess on which side of one a request fell.
"""

from typing import NamedTuple

TICK_HOURS = 7
COOLDOWN_HOURS = 10
KEY_HOURS = 24
REPEATS = {"like": "cooldown", "follow": "daily", "comment": "keep", "cheer": "group", "system": "keep"}
EMPTY = frozenset()


def day_of(tick):
    return tick * TICK_HOURS // 24


class Subject(NamedTuple):
    type: str
    actor: str | None  # in a group's row, its day; in a takedown, None
    target: str

    def covers(self, other):
        return (self.type, self.target) == (other.type, other.target) and self.actor in (None, other.actor)


class Row(NamedTuple):
    subject: Subject
    name: str  # the request that created it
    title: str  # the request that last put it at the top
    tick: int
    occurred_at: int
    read: bool = False
    gone: str = ""  # "retracted", "deleted" or "expired"
    is_latest: bool = True
    id: str | None = None  # once a reply has told it


class Member(NamedTuple):
    subject: Subject
    day: int
    group: str
    occurred_at: int
    active: bool = True


class Muted(NamedTuple):
    types: tuple = ()
    actors: tuple = ()
    targets: tuple = ()
    push: bool = True

    def mutes(self, subject):
        named = subject.type in self.types or subject.actor in self.actors or subject.target in self.targets
        return named and subject.type != "system"


class Create(NamedTuple):
    name: str  # its title, and its identity when it is delivered again
    subject: Subject
    tick: int
    occurred_at: int
    key: str | None = None
    from_queue: bool = False
    in_doubt: bool = False


class Retract(NamedTuple):
    name: str
    subject: Subject
    occurred_at: int
    is_timed: bool  # whether its caller gave `occurred_at`


class Broadcast(NamedTuple):
    name: str
    subject: Subject
    tick: int
    last_tick: int
    withdrawn: bool = False


class Moment(NamedTuple):
    """What an inbox cannot change."""

    tick: int
    retention_days: int
    broadcasts: tuple

    def hours_since(self, tick):
        return (self.tick - tick) * TICK_HOURS

    def retains(self, row):
        return not self.retention_days or self.hours_since(row.tick) < 24 * self.retention_days


class Inbox(NamedTuple):
    rows: frozenset = EMPTY
    members: frozenset = EMPTY
    retractions: frozenset = EMPTY
    unfinished: frozenset = EMPTY  # retractions that may have rows left to take
    keys: frozenset = EMPTY  # (idempotency key, tick)
    done: frozenset = EMPTY  # requests that must have no further effect
    delivered: frozenset = EMPTY  # requests that must have none if the queue brings them again
    passed_over: frozenset = EMPTY  # requests that had no effect: delivered again, they may be judged again
    broadcasts_seen: frozenset = EMPTY
    pages: frozenset = EMPTY  # (page, the titles at that moment), for `as_of`
    created: frozenset = EMPTY  # (name, subject) of what deserves a push
    muted: Muted = Muted()
    clock: int = 0
    moment: Moment | None = None  # to which it is up to date

    @property
    def listed(self):
        return [row for row in self.rows if not row.gone]

    def counts(self):
        unread = [row.subject.type for row in self.rows if not (row.gone or row.read)]
        return tuple(map(unread.count, REPEATS))

    def actors(self, group):
        return {member.subject.actor for member in self.members if member.active and member.group == group.name}

    def edit(self, row, **fields):
        return self._replace(rows=self.rows - {row} | {row._replace(**fields)})

    def edit_all(self, rows, **fields):
        return self._replace(rows=self.rows.difference(rows) | {row._replace(**fields) for row in rows})


def up_to_date(inbox, moment):
    """Broadcasts and retention."""
    if inbox.moment is moment:
        return inbox
    for broadcast in moment.broadcasts:
        if broadcast.withdrawn:
            inbox = inbox.edit_all([row for row in inbox.rows if row.name == broadcast.name], gone="deleted")
        elif broadcast.name not in inbox.broadcasts_seen and moment.tick <= broadcast.last_tick:
            inbox = inbox._replace(broadcasts_seen=inbox.broadcasts_seen | {broadcast.name})
            if not inbox.muted.mutes(broadcast.subject):
                tick = max(broadcast.tick, inbox.clock)
                row = Row(broadcast.subject, broadcast.name, broadcast.name, tick, 0, is_latest=False)
                inbox = inbox._replace(rows=inbox.rows | {row}, clock=tick)
    return inbox.edit_all([row for row in inbox.listed if not moment.retains(row)], gone="expired")._replace(
        moment=moment
    )


def create(inbox, request, muting_unsure=False):
    """Yields each allowed (outcome, inbox, name of the row concerned)."""
    moment = inbox.moment
    has_key = any(key == request.key and moment.hours_since(tick) < KEY_HOURS for key, tick in inbox.keys)
    is_known = has_key or request.name in inbox.done or (request.from_queue and request.name in inbox.delivered)
    if is_known or request.name in inbox.passed_over:
        yield "duplicate", inbox, None
    if is_known:
        return
    inbox = with_marker(inbox, request, moment.tick)
    for outcome, after, name in _judge(inbox, request, muting_unsure):
        record = "done" if outcome in ("created", "bumped", "restored") else "passed_over"
        yield outcome, after._replace(**{record: getattr(after, record) | {request.name}}), name


def with_marker(inbox, request, tick):
    if request.key:
        return inbox._replace(keys=inbox.keys | {(request.key, tick)})
    return inbox._replace(delivered=inbox.delivered | {request.name}) if request.from_queue else inbox


def _judge(inbox, request, muting_unsure):
    subject = request.subject
    if any(r.subject.covers(subject) and request.occurred_at < r.occurred_at for r in inbox.retractions):
        yield "stale", inbox, None
        return
    if muting_unsure or inbox.muted.mutes(subject):
        yield "muted", inbox, None
        if not muting_unsure:
            return
    repeat = REPEATS[subject.type]
    if repeat == "group":
        yield _join(inbox, request)
        return
    latest = None if repeat == "keep" else _latest(inbox, subject)
    if latest and request.in_doubt and latest.gone != "retracted" and latest.tick >= request.tick:
        yield _suppressed(inbox, request, latest)  # as if it had come before the one that overtook it
    if latest is None:
        yield _created(inbox, request, subject, None)
    elif repeat == "cooldown" and not (latest.gone or latest.read):
        yield "bumped", _on_top(inbox, request, latest), latest.name
    elif not _is_recent(inbox.moment, latest, repeat):
        yield _created(inbox, request, subject, latest)
    elif latest.gone == "retracted":
        yield "restored", _restored(inbox, request, latest), latest.name
    else:
        yield _suppressed(inbox, request, latest)


def _latest(inbox, subject):
    return next((row for row in inbox.rows if row.is_latest and row.subject == subject), None)


def _is_recent(moment, row, repeat):
    if repeat == "daily":
        return day_of(row.tick) == day_of(moment.tick)
    return moment.hours_since(row.tick) < COOLDOWN_HOURS


def _created(inbox, request, subject, earlier):
    if earlier:
        inbox = inbox.edit(earlier, is_latest=False)
    name, tick = request.name, inbox.moment.tick
    row = Row(subject, name, name, tick, request.occurred_at, is_latest=REPEATS[subject.type] != "keep")
    return (
        "created",
        inbox._replace(rows=inbox.rows | {row}, created=inbox.created | {(name, subject)}, clock=tick),
        name,
    )


def _on_top(inbox, request, row):
    tick, occurred_at = inbox.moment.tick, max(row.occurred_at, request.occurred_at)
    return inbox.edit(row, title=request.name, tick=tick, occurred_at=occurred_at, read=False, gone="")._replace(
        clock=tick
    )


def _restored(inbox, request, row):
    if row.read:
        return inbox.edit(row, title=request.name, gone="", occurred_at=max(row.occurred_at, request.occurred_at))
    return _on_top(inbox, request, row)


def _suppressed(inbox, request, row):
    if not (row.gone or row.read):
        inbox = inbox.edit(row, occurred_at=max(row.occurred_at, request.occurred_at))
    return "suppressed", inbox, row.name


def _join(inbox, request):
    day = day_of(request.tick)
    group_subject = request.subject._replace(actor=day)
    group = _latest(inbox, group_subject)
    is_open = group is not None and group.gone in ("", "retracted")
    member = next((m for m in inbox.members if (m.subject, m.day) == (request.subject, day)), None)
    if member and (member.active or not is_open):
        noted = member._replace(occurred_at=max(member.occurred_at, request.occurred_at))
        return "suppressed", inbox._replace(members=inbox.members - {member} | {noted}), None
    if not is_open:
        outcome, inbox, name = _created(inbox, request, group_subject, group)
    elif member:
        outcome, inbox, name = (
            "restored",
            _restored(inbox, request, group)._replace(clock=inbox.moment.tick),
            group.name,
        )
    else:
        outcome, inbox, name = "bumped", _on_top(inbox, request, group), group.name
    joined = Member(request.subject, day, name, request.occurred_at)
    return outcome, inbox._replace(members=inbox.members - {member} | {joined}), name


def begin_retract(inbox, request):
    """The inboxes that can follow. With no time of its own, it may pass for an unfinished one's next call."""
    if request.name in inbox.done:
        return [inbox]
    like_it = [] if request.is_timed else [other for other in inbox.unfinished if other.subject == request.subject]
    versions = [request._replace(occurred_at=one.occurred_at) for one in (request, *like_it)]
    return [inbox._replace(retractions=inbox.retractions | {v}, unfinished=inbox.unfinished | {v}) for v in versions]


def matches(inbox, request):
    """The rows and group members that a retraction has yet to take."""
    is_group = REPEATS[request.subject.type] == "group"
    candidates = [member for member in inbox.members if member.active] if is_group else inbox.listed
    return [one for one in candidates if request.subject.covers(one.subject) and one.occurred_at <= request.occurred_at]


def take(inbox, match):
    """(inbox, whether a listed notification lost something)."""
    if isinstance(match, Row):
        return inbox.edit(match, gone="retracted"), True
    inbox = inbox._replace(members=inbox.members - {match} | {match._replace(active=False)})
    group = next((row for row in inbox.listed if row.name == match.group), None)
    if group and not inbox.actors(group):
        inbox = inbox.edit(group, gone="retracted")
    return inbox, group is not None


def finish_retract(inbox, name, missed=()):
    """(inbox, how many it took). A retract made in several calls must reach as far as the earliest that began."""
    begun = [request for request in inbox.unfinished if request.name == name]
    count = 0
    for match in matches(inbox, min(begun, key=lambda request: request.occurred_at)) if begun else ():
        if not (isinstance(match, Row) and match.name in missed):
            inbox, counted = take(inbox, match)
            count += counted
    return inbox._replace(unfinished=inbox.unfinished.difference(begun), done=inbox.done | {name}), count


def mark_as_read(inbox, row):
    return inbox if row.gone else inbox.edit(row, read=True)


def delete(inbox, row):
    return inbox.edit(row, gone="deleted")


def note_page(inbox, page):
    return inbox._replace(pages=inbox.pages | {(page, frozenset(row.title for row in inbox.listed if not row.read))})


def mark_all_as_read(inbox, type_name, page):
    rows = [row for row in inbox.listed if not row.read and type_name in (None, row.subject.type)]
    if page:
        seen = dict(inbox.pages).get(page, ())
        rows = [row for row in rows if row.title in seen]
    return inbox.edit_all(rows, read=True)


def clear_history(inbox, type_name):
    today = day_of(inbox.moment.tick)
    old = [row for row in inbox.rows if day_of(row.tick) < today and type_name in (None, row.subject.type)]
    # One that was retracted while unread comes back as a new arrival, so it is no part of the history.
    return inbox.edit_all([row for row in old if row.read or row.gone != "retracted"], gone="deleted")


def erase(inbox):
    """The inboxes that can follow. A marker that raced an earlier erase has no inbox by which to be found."""
    empty = Inbox(created=inbox.created)
    if inbox.rows or inbox.retractions:
        return [empty]
    return [empty, empty._replace(keys=inbox.keys, delivered=inbox.delivered)]


def forget(inbox, requests, pages):
    """Drops what can no longer matter, so that states which differ only in that become one."""
    latest = {r.subject: r for r in sorted(inbox.retractions, key=lambda r: r.occurred_at)}
    return inbox._replace(
        rows=frozenset(row for row in inbox.rows if row.is_latest or row.gone in ("", "expired")),
        retractions=frozenset(r._replace(name="") for r in latest.values()),
        keys=frozenset(entry for entry in inbox.keys if inbox.moment.hours_since(entry[1]) < KEY_HOURS),
        done=inbox.done & requests,
        delivered=inbox.delivered & requests,
        passed_over=inbox.passed_over & requests,
        pages=frozenset(entry for entry in inbox.pages if entry[0] in pages),
        created=EMPTY,
    )
