"""WithdrawBroadcast: takes a broadcast out of every list and count."""

from starbell.api.entry import Context, invoked
from starbell.api.fields import Fields
from starbell.core.views import Json
from starbell.features import boards


@invoked
def handler(payload: object, context: Context) -> Json:
    boards.withdraw(Fields(payload, ["id"]).required_text("id"))
    return {}
