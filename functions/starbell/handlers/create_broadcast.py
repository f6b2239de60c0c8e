"""CreateBroadcast: one notification for everyone in a star, or in all stars."""

from typing import Any

from starbell.api.choices import parse_audience
from starbell.api.drafts import MESSAGE_FIELDS, parse_message
from starbell.api.entry import Context, invoked
from starbell.api.fields import Fields
from starbell.core.views import Json
from starbell.features import boards


@invoked
def handler(payload: Any, context: Context) -> Json:
    fields = Fields(payload, ("star_id", "all_stars", *MESSAGE_FIELDS, "expires_at"))
    board = parse_audience(fields)
    message, idempotency_key = parse_message(payload)
    return {"id": boards.send(board, message, fields.time("expires_at"), idempotency_key, context.aws_request_id)}
