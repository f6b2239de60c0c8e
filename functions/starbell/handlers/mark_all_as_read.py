"""MarkAllAsRead. POST /notifications/read-all"""

from starbell.api.entry import Request, routed
from starbell.core.views import Json, counts
from starbell.features import EXTENSIONS
from starbell.operations.bulk import mark_all_as_read
from starbell.settings import settings


@routed("type", "as_of")
def handler(request: Request) -> Json:
    head = mark_all_as_read(request.inbox(), request.type_names(), request.text("as_of"), EXTENSIONS)
    return counts(head, settings().types)
