"""What turns a short function into a Lambda handler."""

import functools
from collections.abc import Callable, Collection
from typing import Any, Protocol

from starbell import telemetry
from starbell.api import auth, http
from starbell.api.fields import Fields
from starbell.core.model import Inbox
from starbell.core.views import Json
from starbell.errors import InvalidRequest, Unavailable
from starbell.settings import settings


class Context(Protocol):
    aws_request_id: str

    def get_remaining_time_in_millis(self) -> int: ...


Handler = Callable[[Any, Context], Json]


class Request(Fields):
    """A direct invoke. Whoever may invoke the function may name any user."""

    method: str | None = None

    def __init__(self, payload: object, names: Collection[str]) -> None:
        super().__init__(payload, ("user_id", "star_id", *names))


class HttpRequest(Request):
    """The same fields from the path, the query and the body. The user comes from the token alone."""

    def __init__(self, event: Json, names: Collection[str], body_name: str | None) -> None:
        claims = auth.claims_of(event)
        self._user_id = auth.user_of(claims)
        self._star_id = auth.star_of(event, claims)
        self.method = event["requestContext"]["http"]["method"]
        query = event.get("queryStringParameters") or {}
        values = {name: query[name] for name in names if query.get(name) and name != body_name}
        body = None if self.method == "GET" else http.json_body(event)
        if body_name:
            values[body_name] = body
        elif body is not None:
            in_body = Fields(body, names, "the body")
            for name in names:
                if (value := in_body.raw(name)) is not None and values.setdefault(name, value) != value:
                    raise InvalidRequest(f"{name} differs between the query and the body")
        super().__init__(values | (event.get("pathParameters") or {}), names)

    def user_id(self) -> str:
        return self._user_id

    def star_id(self) -> str:
        if self._star_id is None:
            raise InvalidRequest("name a star in the X-Star-Id header (or a star_id header or cookie)")
        return self._star_id


def invoked(function: Handler) -> Handler:
    """A function that only services and AWS call."""

    @functools.wraps(function)
    def handler(event: Any, context: Context) -> Json:
        telemetry.correlation_id.set(context.aws_request_id)
        try:
            return function(event, context)
        except Exception as error:
            _report(error)
            raise

    return handler


def routed(
    *names: str, body: str | None = None, polled: bool = False
) -> Callable[[Callable[[Request], Json]], Handler]:
    """A function that serves both its route and direct invokes, with the fields in `names`.

    `body` names the field that takes an HTTP request's whole body. A `polled` route answers with an ETag.
    """

    def decorate(function: Callable[[Request], Json]) -> Handler:
        serve_invoke = invoked(lambda payload, context: function(Request(payload, names)))

        def serve_route(event: Json) -> Json:
            request = HttpRequest(event, names, body)
            if not polled:
                return http.reply(function(request))
            inbox: Inbox = request.inbox()
            interval = {"X-Poll-Interval": str(settings().poll_interval_seconds)}
            return http.reply_if_changed(event, function(request), inbox, interval)

        @functools.wraps(function)
        def handler(event: Any, context: Context) -> Json:
            if not http.is_http(event):
                return serve_invoke(event, context)
            telemetry.correlation_id.set(event["requestContext"].get("requestId"))  # as in the access log
            try:
                return serve_route(event)
            except Exception as error:
                _report(error)
                return http.problem(error)

        return handler

    return decorate


def _report(error: Exception) -> None:
    if isinstance(error, Unavailable):
        telemetry.problem("Unavailable", "Could not serve a request", reason=str(error))
    elif http.is_refusal(error):
        telemetry.info("Refused a request", error=type(error).__name__)  # the reason can quote the body
    else:
        telemetry.crash()
