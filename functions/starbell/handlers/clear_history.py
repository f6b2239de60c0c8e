"""ClearHistory: deletes everything from before today. DELETE /notifications?tab=history"""

from starbell.api.entry import Request, routed
from starbell.core.views import Json, counts
from starbell.errors import InvalidRequest
from starbell.features import EXTENSIONS
from starbell.operations.bulk import clear_history
from starbell.settings import settings


@routed("type", "tz", "tab")
def handler(request: Request) -> Json:
    inbox = request.inbox()
    if not request.choice("tab", "history") and request.method:
        raise InvalidRequest("tab=history is required")  # or a DELETE that lost its id would clear the history
    return counts(clear_history(inbox, request.type_names(), request.zone(), EXTENSIONS), settings().types)
