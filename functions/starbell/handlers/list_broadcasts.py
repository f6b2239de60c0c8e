"""ListBroadcasts: what was sent to a star, or to all stars, and its state."""

from starbell.api.choices import parse_audience
from starbell.api.entry import Context, invoked
from starbell.api.fields import Fields
from starbell.core.views import Json
from starbell.features import boards


@invoked
def handler(payload: object, context: Context) -> Json:
    fields = Fields(payload, ("star_id", "all_stars", "cursor"))
    return boards.list_broadcasts(parse_audience(fields), fields.text("cursor"))
