"""DeleteNotification: a soft delete. DELETE /notifications/{id}"""

from starbell.api.entry import Request, routed
from starbell.core.views import Json, counts
from starbell.features import EXTENSIONS
from starbell.operations.single import delete
from starbell.settings import settings


@routed("id")
def handler(request: Request) -> Json:
    return counts(delete(request.inbox(), request.required_text("id"), EXTENSIONS), settings().types)
