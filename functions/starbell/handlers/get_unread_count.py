"""GetUnreadCount: the badge. GET /notifications/unread-count"""

from starbell.api.entry import Request, routed
from starbell.core.views import Json, counts
from starbell.features import EXTENSIONS
from starbell.operations.listing import current_head
from starbell.settings import settings


@routed(polled=True)
def handler(request: Request) -> Json:
    return counts(current_head(request.inbox(), EXTENSIONS), settings().types)
