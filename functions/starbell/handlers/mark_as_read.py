"""MarkAsRead. POST /notifications/{id}/read"""

from starbell.api.entry import Request, routed
from starbell.core.views import Json, counts
from starbell.features import EXTENSIONS
from starbell.operations.single import mark_as_read
from starbell.settings import settings


@routed("id")
def handler(request: Request) -> Json:
    return counts(mark_as_read(request.inbox(), request.required_text("id"), EXTENSIONS), settings().types)
