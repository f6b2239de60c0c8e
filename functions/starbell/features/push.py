"""Pushing each created notification to its owner's phones, from the table's stream."""

from collections.abc import Sequence

from starbell import parallel, telemetry
from starbell.core import views
from starbell.core.change import Change
from starbell.core.days import DAY
from starbell.core.model import Inbox, Marker, Row
from starbell.core.views import Json
from starbell.errors import Unavailable
from starbell.features import devices, preferences, push_payloads, sns
from starbell.features.devices import Device
from starbell.operations import markers
from starbell.operations.extensions import Extensions
from starbell.settings import settings
from starbell.store import inboxes, reads


def push_all(records: Sequence[Json], extensions: Extensions) -> list[Json]:
    """Returns the records to try again. Users are served side by side, so that one's failure holds up no other."""
    by_user: dict[str, list[tuple[Json, Inbox, Row]]] = {}
    for record in records:
        partition, row = reads.from_stream(record) or ("", None)
        if isinstance(row, Row) and (inbox := inboxes.inbox_of(partition)):
            by_user.setdefault(inbox.user_id, []).append((record, inbox, row))

    def failures(arrivals: list[tuple[Json, Inbox, Row]]) -> list[Json]:
        return [record for record, inbox, row in arrivals if not _push(inbox, row, extensions)]

    return [record for failed in parallel.each(failures, list(by_user.values())) for record in failed]


def _push(inbox: Inbox, row: Row, extensions: Extensions) -> bool:
    """Whether the notification is done with."""
    try:
        phones = [
            phone for phone in devices.devices_of(inbox.user_id) if phone.platform in settings().push_applications
        ]
        if not phones:
            return True
        by_marker = {Marker.key_for("push", row.serial + phone.key): phone for phone in phones}
        keys = [row.key, preferences.KEY, *by_marker]  # with the row in the snapshot, the badge includes it
        head, seen = inboxes.transact(inbox, lambda change: change, extensions.steps, keys, snapshot=True)
        if seen.get(Row, row.key) is None or not preferences.of(seen).push:  # erased, or not wanted
            return True
        notification_type = settings().types.get(row.type)
        notification = views.notification(inbox, row, notification_type and notification_type.link, read_at=None)
        badge = views.counts(head, settings().types)["total_unread_count"]
        due = [key for key in by_marker if not markers.find(seen, key)]
        finished = [key for key in due if _send(inbox.user_id, by_marker[key], notification, badge)]
        _remember(inbox, finished)
        return finished == due
    except Unavailable as error:
        telemetry.problem("PushFailed", "Will try a push again", id=row.id, reason=str(error))
    except Exception:
        telemetry.crash()
    return False


def _send(user_id: str, phone: Device, notification: Json, badge: int) -> bool:
    """Whether this phone is done with."""
    message, attributes = push_payloads.for_sns(phone.platform, notification, badge)

    def publish(device: Device) -> None:
        if endpoint := devices.connect(user_id, device):
            sns.publish(endpoint, message, attributes)
            telemetry.count({"Pushed": 1})

    try:
        try:
            publish(phone)
        except (sns.MissingEndpoint, sns.Rejected):  # Publish reports a deleted endpoint as either
            publish(phone._replace(enabled=False))
    except sns.DeadEndpoint:
        devices.remove(user_id, phone.platform, phone.token, unless_registered_after=phone.registered_at)
    except (sns.MissingEndpoint, sns.Rejected, Unavailable) as error:
        telemetry.problem("PushFailed", "A push failed", id=notification["id"], reason=str(error))
        return not isinstance(error, Unavailable)
    return True


def _remember(inbox: Inbox, marker_keys: list[str]) -> None:
    """After sending, not before: a crash in between repeats a push, which the phone collapses, and loses none."""

    def mark(change: Change) -> None:
        for key in marker_keys if change.head.rev and not change.head.erasing else ():
            change.put(markers.new(key, change.now, DAY))  # as long as the stream keeps a record

    if marker_keys:
        inboxes.transact(inbox, mark, steps=(), keys=marker_keys)
