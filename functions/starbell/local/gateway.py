"""API Gateway's HTTP API, without a socket: a request becomes a payload 2.0 event for its route's function."""

import base64
import json
import re
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, unquote

from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, Rule
from werkzeug.wrappers import Response

from starbell.local.blueprint import ACCOUNT_ID, Route
from starbell.local.cors import Cors
from starbell.local.functions import Functions, function_error

TEXT_BODY = re.compile(r"text/|application/(json|xml|javascript)\b", re.IGNORECASE)


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str  # the path and query as sent
    headers: list[tuple[str, str]]
    body: bytes = b""


class Gateway:
    def __init__(self, routes: Iterable[Route], cors: dict[str, Any] | None, functions: Functions) -> None:
        rules = [
            Rule(re.sub(r"\{(\w+)}", r"<\1>", route.path), methods=[route.method], endpoint=route) for route in routes
        ]
        self._routes = Map(rules, merge_slashes=False).bind("")
        self._cors = Cors(cors) if cors else None
        self._functions = functions

    def handle(self, request: HttpRequest) -> Response:
        if self._cors is None:
            return self._route(request)
        headers = _joined((name.lower(), value) for name, value in request.headers)
        return self._cors.answer(request.method, headers, lambda: self._route(request))

    def _route(self, request: HttpRequest) -> Response:
        event = self.event(request)
        if event is None:
            return message(404, "Not Found")
        function, payload = event
        try:
            result = self._functions.invoke(function, payload)
        except Exception as error:
            function_error(error)
            return message(500, "Internal Server Error")
        body = result.get("body") or ""
        reply = Response(base64.b64decode(body) if result.get("isBase64Encoded") else body, result["statusCode"])
        reply.headers.update(result.get("headers", {}))
        return reply

    def event(self, request: HttpRequest) -> tuple[str, dict[str, Any]] | None:
        """The function that serves a request and the event that it gets, or None if no route matches."""
        try:
            route, found = self._routes.match(request.target.partition("?")[0], request.method)
        except HTTPException:
            return None
        if route.method != request.method:  # Werkzeug lets a GET route serve HEAD
            return None
        return route.function, _event(request, route, {name: unquote(value) for name, value in found.items()})


def message(status: int, text: str) -> Response:
    return Response(json.dumps({"message": text}), status, mimetype="application/json")


def _event(request: HttpRequest, route: Route, path_parameters: dict[str, str]) -> dict[str, Any]:
    path, _, query = request.target.partition("?")
    sent = [(name.lower(), value) for name, value in request.headers]
    headers = _joined((name, value) for name, value in sent if name != "cookie")
    route_key = f"{route.method} {route.path}"
    host = headers.get("host", "127.0.0.1")
    now = time.time()
    left_out_if_empty = {
        "cookies": [
            each.strip() for name, value in sent if name == "cookie" for each in value.split(";") if each.strip()
        ],
        "queryStringParameters": _joined(parse_qsl(query, keep_blank_values=True)),
        "pathParameters": path_parameters,
    }
    return {
        "version": "2.0",
        "routeKey": route_key,
        "rawPath": path,
        "rawQueryString": query,
        "headers": headers,
        "requestContext": {
            "accountId": ACCOUNT_ID,
            "apiId": "local",
            "domainName": host,
            "domainPrefix": host.partition(".")[0],
            "http": {
                "method": request.method,
                "path": unquote(path),
                "protocol": "HTTP/1.1",
                "sourceIp": "127.0.0.1",
                "userAgent": headers.get("user-agent", ""),
            },
            "requestId": str(uuid.uuid4()),
            "routeKey": route_key,
            "stage": "$default",
            "time": datetime.fromtimestamp(now, UTC).strftime("%d/%b/%Y:%H:%M:%S %z"),
            "timeEpoch": int(now * 1000),
        },
        **{name: value for name, value in left_out_if_empty.items() if value},
        **_body(request.body, headers.get("content-type", "")),
    }


def _body(body: bytes, content_type: str) -> dict[str, Any]:
    """The gateway passes on text as it is, and anything else (such as curl's default form type) in base64."""
    if not body:
        return {"isBase64Encoded": False}
    if TEXT_BODY.match(content_type):
        return {"body": body.decode(errors="replace"), "isBase64Encoded": False}
    return {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}


def _joined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Payload 2.0 joins the values of a repeated name with commas."""
    joined: dict[str, str] = {}
    for name, value in pairs:
        joined[name] = f"{joined[name]},{value}" if name in joined else value
    return joined
