"""The phones that a user's pushes go to. A token has one owner: whoever registered it last."""

from typing import NamedTuple

from starbell import clock
from starbell.core.ids import tag
from starbell.core.items import stored
from starbell.core.views import Json
from starbell.features import sns
from starbell.store import inboxes, reads, writes
from starbell.store.reads import Range
from starbell.store.retry import Attempts

MAX_DEVICES = 20  # the one registered longest ago makes way
PREFIX = "DEVICE#"


@stored("device")
class Device(NamedTuple):
    """In its owner's directory."""

    key: str
    platform: str
    token: str
    registered_at: int
    endpoint: str | None = None  # made at the first push, so that registering works with push switched off
    enabled: bool = False  # whether the endpoint was enabled since the latest registration
    rev: str = ""

    def view(self) -> Json:
        return {"platform": self.platform, "token": self.token, "registered_at": self.registered_at}


@stored("device_owner")
class Owner(NamedTuple):
    """In a partition named after the token, where a new owner finds the old one."""

    key: str
    user_id: str
    rev: str = ""


def devices_of(user_id: str) -> list[Device]:
    keys = Range.starting_with(inboxes.directory(user_id), PREFIX)
    return Attempts().run(lambda: [item for item in reads.every(keys) if isinstance(item, Device)])


def register(user_id: str, platform: str, token: str) -> None:
    key, attempts = _key(platform, token), Attempts()

    def attempt() -> None:
        owner = reads.get_one(key, key)
        earlier = _find(owner.user_id, key) if isinstance(owner, Owner) else None
        device = Device(key, platform, token, clock.now(), earlier.endpoint if earlier else None)
        actions = [writes.put(key, Owner(key, user_id), replacing=owner)]
        if isinstance(owner, Owner) and owner.user_id != user_id and earlier:
            actions.append(writes.delete(inboxes.directory(owner.user_id), earlier))
            earlier = None
        writes.write([*actions, writes.put(inboxes.directory(user_id), device, replacing=earlier)], attempts)

    attempts.run(attempt)
    others = [device for device in devices_of(user_id) if device.key != key]
    for device in sorted(others, key=lambda device: -device.registered_at)[MAX_DEVICES - 1 :]:
        remove(user_id, device.platform, device.token)


def remove(user_id: str, platform: str, token: str, unless_registered_after: int | None = None) -> None:
    """Does nothing to a token that another user owns."""
    key, attempts = _key(platform, token), Attempts()

    def attempt() -> None:
        device = _find(user_id, key)
        if device is None or (unless_registered_after is not None and device.registered_at > unless_registered_after):
            return
        if device.endpoint:  # first, because the item is the only record of it
            sns.delete_endpoint(device.endpoint)
        writes.write([writes.delete(inboxes.directory(user_id), device), writes.discard(key, key)], attempts)

    attempts.run(attempt)


def connect(user_id: str, device: Device) -> str | None:
    """The device's SNS endpoint, ready for a push. None if the device has left this user meanwhile."""
    attempts = Attempts()
    if device.enabled and sns.is_current(device.endpoint, device.platform):
        return device.endpoint

    def attempt() -> str | None:
        endpoint = sns.enabled_endpoint(device.platform, device.token)
        if current := _find(user_id, device.key):
            connected = current._replace(endpoint=endpoint, enabled=True)
            writes.write([writes.put(inboxes.directory(user_id), connected, replacing=current)], attempts)
            return endpoint
        if reads.get_one(device.key, device.key) is None:  # nobody's now, so nobody else will delete it
            sns.delete_endpoint(endpoint)
        return None

    return attempts.run(attempt)


def _find(user_id: str, key: str) -> Device | None:
    item = reads.snapshot(inboxes.directory(user_id), [key])[key]
    return item if isinstance(item, Device) else None


def _key(platform: str, token: str) -> str:
    return PREFIX + tag(platform, token)
