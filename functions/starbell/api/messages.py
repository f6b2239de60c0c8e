"""The ingest queue's messages."""

import json
from typing import Any

from starbell import clock, telemetry
from starbell.api.drafts import parse_draft
from starbell.api.fields import Fields
from starbell.api.subjects import parse_retraction
from starbell.core.ids import parse_id
from starbell.core.requests import Delivery, Draft, Retraction
from starbell.errors import InvalidRequest


def records_of(event: Any) -> list[dict[str, Any]]:
    records = event.get("Records") if isinstance(event, dict) else None
    if not (
        isinstance(records, list) and all(isinstance(r, dict) and isinstance(r.get("messageId"), str) for r in records)
    ):
        raise InvalidRequest("Records must be a list of SQS records, each with a messageId")
    return records


def valid_requests(records: list[dict[str, Any]]) -> dict[str, Draft | Retraction]:
    """By message id. Each invalid record is left out, and logged with its reason."""
    requests = {}
    for record in records:
        message_id = record["messageId"]
        try:
            stamp = Fields({"SentTimestamp": (record.get("attributes") or {}).get("SentTimestamp")}, ["SentTimestamp"])
            requests[message_id] = _parse(record.get("body"), message_id, stamp.time("SentTimestamp"))
        except InvalidRequest as error:
            telemetry.problem("InvalidRecord", "Invalid message", message_id=message_id, reason=str(error))
    return requests


def problems_of(bodies: object) -> list[str | None]:
    """Why each body would be refused, if it would. `starbell replay` shows this beside a dead letter."""
    if not isinstance(bodies, list):
        raise InvalidRequest("check must be a list of message bodies")

    def problem(body: object) -> str | None:
        try:
            _parse(body, "check", None)
        except InvalidRequest as error:
            return str(error)
        return None

    return [problem(body) for body in bodies]


def _parse(body: Any, request_id: str, sent_at: int | None) -> Draft | Retraction:
    try:
        request = json.loads(body.removeprefix("\ufeff"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InvalidRequest("the message body is not valid JSON") from None
    in_doubt = False
    if isinstance(request, dict) and "request" in request:  # sent on by us, with its first identity and time
        envelope = Fields(request, ("request_id", "sent_at", "in_doubt", "request"), "the envelope")
        request_id, sent_at = envelope.required_text("request_id"), envelope.time("sent_at")
        request, in_doubt = envelope.raw("request"), envelope.flag("in_doubt")
    accepted_at = clock.now() if sent_at is None else sent_at
    delivery = Delivery(parse_id(request_id, "the message's id"), accepted_at, from_queue=True, in_doubt=in_doubt)
    if isinstance(request, dict) and "retract" in request:
        return parse_retraction(Fields(request, ["retract"], "a retract message").raw("retract"), delivery)
    return parse_draft(request, delivery)
