"""Remembering for a while that something was done."""

from starbell import clock
from starbell.core.change import Change
from starbell.core.days import DAY
from starbell.core.model import Marker
from starbell.core.requests import Delivery

QUEUE_LIFETIME = 14 * DAY  # the longest that SQS keeps a message


def delivery_key(delivery: Delivery) -> str:
    return Marker.key_for("delivery", delivery.request_id)


def new(key: str, now: int, lifetime: int, concerning: str | None = None) -> Marker:
    # TTL goes by real time, even while the service's clock is held in the past.
    return Marker(key, now + lifetime, (max(now, clock.real_now()) + lifetime) // 1000 + 1, concerning)


def find(change: Change, key: str) -> Marker | None:
    marker = change.get(Marker, key)
    return marker if marker and change.now < marker.until else None
