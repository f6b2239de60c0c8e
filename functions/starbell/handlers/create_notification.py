"""CreateNotification: a service says that something happened to a user."""

from starbell import clock, telemetry
from starbell.api.drafts import parse_draft
from starbell.api.entry import Context, invoked
from starbell.core.requests import Delivery
from starbell.core.views import Json
from starbell.features import EXTENSIONS
from starbell.operations.create import create


@invoked
def handler(payload: object, context: Context) -> Json:
    draft = parse_draft(payload, Delivery(context.aws_request_id, clock.now()))
    result = create(draft, EXTENSIONS)._asdict()
    telemetry.info("Handled a notification", type=draft.message.type.name, **result)
    telemetry.count({result["outcome"].title(): 1})
    return result
