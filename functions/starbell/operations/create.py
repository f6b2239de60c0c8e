"""Putting notifications into an inbox."""

from collections.abc import Sequence

from starbell import clock
from starbell.core import repeats
from starbell.core.change import Change
from starbell.core.days import DAY
from starbell.core.model import Marker, Row, Tombstone
from starbell.core.requests import Draft, Result
from starbell.errors import Unavailable
from starbell.operations import markers, queue
from starbell.operations.extensions import Extensions
from starbell.settings import settings
from starbell.store import inboxes
from starbell.store.retry import Attempts, Conflict

MAX_FOLD = 24  # a draft writes at most four items, and a transaction holds 100
BUSY_FOLD = 8  # so many at once mean that direct creates would only get in the queue's way
BUSY_FOR = 3000
FAILURES_BEFORE_QUEUEING = 3


def create(draft: Draft, extensions: Extensions) -> Result:
    """Stores one notification, or hands it to the queue if the inbox is contended or DynamoDB is down."""
    attempts = Attempts(FAILURES_BEFORE_QUEUEING)
    try:
        return deliver([draft], extensions, attempts)[0]
    except Unavailable:
        queue.hand_over(draft, attempts.in_doubt)
        return Result("queued")


def deliver(drafts: Sequence[Draft], extensions: Extensions, attempts: Attempts) -> list[Result]:
    """Applies up to `MAX_FOLD` drafts for one inbox, in order, in one transaction."""
    if all(map(_is_from_owner, drafts)):
        return [Result("self")] * len(drafts)

    def decide(change: Change) -> list[Result]:
        if change.is_ahead_of_head:  # "suppressed" would speak of a notification that the badge does not count yet
            raise Conflict("the inbox's last change is still landing; if that lasts, run `starbell audit`")
        late = [draft for draft in drafts if draft.occurred_at < change.head.retracted_at]
        inboxes.load_settled(change, [key for draft in late for key in _tombstone_keys(draft)])
        results = [_decide(change, draft, extensions) for draft in drafts]
        if any(result.outcome == "suppressed" for result in results):
            _require_not_just_retracted(change)
        if change.head.erasing:
            raise Unavailable("this inbox is being erased")
        if change.writes_head and len(drafts) >= BUSY_FOLD:
            change.edit_head(busy_until=clock.real_now() + BUSY_FOR)
        if change.writes_head and not drafts[0].delivery.from_queue and clock.real_now() < change.head.busy_until:
            raise Unavailable("this inbox is busy")
        return results

    keys = list(extensions.mute_keys)
    for draft in drafts:
        keys += _policy(draft, extensions).keys(draft, settings().time_zone) + _marker_keys(draft)
    return inboxes.transact(drafts[0].inbox, decide, extensions.steps, keys, attempts)[1]


def _decide(change: Change, draft: Draft, extensions: Extensions) -> Result:
    """The checks, in their documented order."""
    policy, zone = _policy(draft, extensions), settings().time_zone
    if _is_from_owner(draft):
        return Result("self")
    for key in _marker_keys(draft):
        if marker := markers.find(change, key):
            return Result("duplicate", marker.id)
    if first_id := policy.applied(change, draft, zone):
        return Result("duplicate", first_id)

    if _is_stale(change, draft):
        result = Result("stale")
    elif extensions.is_muted(change, draft):
        result = Result("muted")
    else:
        result = policy.decide(change, draft, zone)

    for key in _marker_keys(draft):
        if draft.idempotency_key:
            change.put(markers.new(key, change.now, DAY, result.id))
        elif result.outcome != "created":  # a new row is its own record of the message
            change.put(markers.new(key, change.now, markers.QUEUE_LIFETIME, result.id))
    return result


def _require_not_just_retracted(change: Change) -> None:
    """Suppressing writes no row, so no condition would notice that the row was read while its retract was landing."""
    if not change.head.is_settled(clock.real_now()):
        rows = [item for key, item in change.stored.items() if isinstance(item, Row) and key not in change.written]
        inboxes.require_current(change, [row for row in rows if row.occurred_at <= change.head.retracted_at])


def _policy(draft: Draft, extensions: Extensions) -> repeats.Policy:
    repeat = draft.message.type.repeat
    return repeats.POLICIES.get(repeat) or extensions.policies[repeat]


def _is_from_owner(draft: Draft) -> bool:
    return draft.message.subject.actor_id == draft.inbox.user_id


def _is_stale(change: Change, draft: Draft) -> bool:
    tombstones = (change.get(Tombstone, key) for key in _tombstone_keys(draft))
    return any(tombstone and draft.occurred_at < tombstone.occurred_at for tombstone in tombstones)


def _tombstone_keys(draft: Draft) -> list[str]:
    subject = draft.message.subject
    return [Tombstone.key_for(subject.slot), Tombstone.key_for(subject.topic)]


def _marker_keys(draft: Draft) -> list[str]:
    if draft.idempotency_key:
        return [Marker.key_for("key", draft.idempotency_key)]
    return [markers.delivery_key(draft.delivery)] if draft.delivery.from_queue else []
