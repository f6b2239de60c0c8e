"""ExportUser: a page of all that is held on a user."""

from starbell.api.entry import Context, invoked
from starbell.api.fields import Fields
from starbell.core.views import Json
from starbell.features.export import export_page


@invoked
def handler(payload: object, context: Context) -> Json:
    fields = Fields(payload, ("user_id", "cursor"))
    return export_page(fields.user_id(), fields.text("cursor"))
