"""Reading the fields of `data` that identify a repeat, for a create or a retract."""

from collections.abc import Iterable, Mapping

from starbell.api.fields import Fields
from starbell.core.ids import parse_id
from starbell.core.model import Subject
from starbell.core.requests import Delivery, Retraction
from starbell.core.types import type_named
from starbell.errors import InvalidRequest
from starbell.settings import settings


def parse_subject(type_name: str, data: Mapping[str, object], required: Iterable[str]) -> Subject:
    for name in required:
        if data.get(name) in (None, ""):
            raise InvalidRequest(f"data.{name} is required for type {type_name}")

    def optional_id(name: str) -> str | None:
        return None if data.get(name) in (None, "") else parse_id(data[name], f"data.{name}")

    return Subject(type_name, optional_id("actor_id"), optional_id("target_type") or "asset", optional_id("target_id"))


def parse_retraction(payload: object, delivery: Delivery) -> Retraction:
    fields = Fields(payload, ("user_id", "star_id", "type", "data", "all_actors", "occurred_at"))
    inbox = fields.inbox()
    notification_type = type_named(fields.raw("type"), settings().types)
    data = {} if fields.raw("data") is None else fields.raw("data")
    if not isinstance(data, dict):
        raise InvalidRequest("data must be a JSON object")
    subject = parse_subject(notification_type.name, data, {"target_id"}.intersection(notification_type.requires))
    if fields.flag("all_actors") == (subject.actor_id is not None):
        raise InvalidRequest('give either data.actor_id, or "all_actors": true to match everyone on the target')
    occurred_at = fields.time("occurred_at")
    if occurred_at is None and delivery.from_queue:
        occurred_at = delivery.accepted_at
    return Retraction(inbox, subject, occurred_at, delivery)
