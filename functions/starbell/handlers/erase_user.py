"""EraseUser: physically removes a user. Call again while `done` is false."""

from starbell.api.entry import Context, invoked
from starbell.api.fields import Fields
from starbell.core.views import Json
from starbell.features.erase import erase


@invoked
def handler(payload: object, context: Context) -> Json:
    return erase(Fields(payload, ["user_id"]).user_id())._asdict()
