"""GetNotifications: a page of the list. GET /notifications"""

from starbell.api.entry import Request, routed
from starbell.core.views import Json
from starbell.errors import InvalidRequest
from starbell.features import EXTENSIONS
from starbell.operations.listing import MAX_PAGE_SIZE, PageRequest, list_page


@routed("type", "tab", "unread", "page", "page_size", "pageSize", "cursor", "tz")
def handler(request: Request) -> Json:
    inbox = request.inbox()
    sizes = {size for name in ("page_size", "pageSize") if (size := request.number(name, range(1, MAX_PAGE_SIZE + 1)))}
    if len(sizes) > 1:
        raise InvalidRequest("page_size and pageSize differ")
    wanted = PageRequest(
        type_names=request.type_names(),
        tab=request.choice("tab", "today", "history"),
        only_unread=request.flag("unread"),
        page=request.number("page", range(1, 10**18)) or 1,
        page_size=sizes.pop() if sizes else 20,
        cursor=request.text("cursor"),
        zone=request.zone(),
    )
    return list_page(inbox, wanted, EXTENSIONS)
