"""Validating what is created. Only the functions that create import this, and with it pydantic."""

import json
from typing import Any

from pydantic_core import CoreSchema, SchemaValidator, ValidationError, core_schema

from starbell.api.fields import Fields
from starbell.api.subjects import parse_subject
from starbell.core import links
from starbell.core.requests import Delivery, Draft, Message
from starbell.core.types import type_named
from starbell.errors import InvalidRequest
from starbell.settings import settings

MAX_DATA_BYTES = 16 * 1024
MAX_DATA_LEVELS = 32
MESSAGE_FIELDS = ("type", "title", "content", "data", "idempotency_key")

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _optional(schema: CoreSchema) -> core_schema.TypedDictField:
    return core_schema.typed_dict_field(core_schema.nullable_schema(schema), required=False)


# pydantic's validator without its models, which take a quarter of a cold start to import and build.
_WORDING = SchemaValidator(
    core_schema.typed_dict_schema(
        {
            "title": core_schema.typed_dict_field(core_schema.str_schema(min_length=1, max_length=200)),
            "content": _optional(core_schema.str_schema(max_length=500)),
            "data": _optional(core_schema.dict_schema()),
            "idempotency_key": _optional(core_schema.str_schema(max_length=256)),
        }
    )
)


def parse_draft(payload: Any, delivery: Delivery) -> Draft:
    fields = Fields(payload, ("user_id", "star_id", *MESSAGE_FIELDS, "occurred_at"))
    inbox = fields.inbox()
    message, idempotency_key = parse_message(payload)
    occurred_at = fields.time("occurred_at")
    return Draft(
        inbox, message, idempotency_key, delivery.accepted_at if occurred_at is None else occurred_at, delivery
    )


def parse_message(payload: dict[str, Any]) -> tuple[Message, str | None]:
    """What a notification or a broadcast says, and its idempotency key."""
    notification_type = type_named(payload.get("type"), settings().types)
    try:
        wording = _WORDING.validate_python(payload, strict=True)
    except ValidationError as error:
        raise InvalidRequest(
            "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
        ) from None
    data = wording.get("data") or {}
    data_text = _compact_json(data)
    subject = parse_subject(notification_type.name, data, notification_type.requires)
    if links.runs_code(links.fill(notification_type.link, data) or ""):
        sources = ", ".join(f"data.{name}" for name in links.FIELD.findall(notification_type.link or ""))
        raise InvalidRequest(f"{sources} would make a link whose scheme runs code")
    message = Message(notification_type, subject, wording["title"], wording.get("content"), data_text)
    return message, wording.get("idempotency_key") or None


def _compact_json(data: dict[str, Any]) -> str:
    too_large = InvalidRequest(f"data must be at most {MAX_DATA_BYTES // 1024} KiB as compact JSON")
    level: list[Any] = [data]
    for _ in range(MAX_DATA_LEVELS):  # level by level, so that no input can exhaust the stack
        if sum(map(len, level)) > MAX_DATA_BYTES:
            raise too_large
        members = (member for outer in level for member in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [member for member in members if isinstance(member, dict | list)]):
            break
    else:
        raise InvalidRequest(f"data must be at most {MAX_DATA_LEVELS} levels deep")
    try:
        text = _ENCODER.encode(data)
        size = len(text.encode())
    except (ValueError, TypeError):
        raise InvalidRequest("data must be plain JSON: no NaN, infinity or broken Unicode") from None
    if size > MAX_DATA_BYTES:
        raise too_large
    return text
