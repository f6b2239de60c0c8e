"""RetractNotification: an unlike, an unfollow or a takedown."""

from starbell import clock, telemetry
from starbell.api.entry import Context, invoked
from starbell.api.subjects import parse_retraction
from starbell.core.requests import Delivery
from starbell.core.views import Json
from starbell.features import EXTENSIONS
from starbell.operations.retract import retract


@invoked
def handler(payload: object, context: Context) -> Json:
    progress = retract(parse_retraction(payload, Delivery(context.aws_request_id, clock.now())), EXTENSIONS)
    telemetry.count({"Retracted": progress.retracted})
    return progress._asdict()
