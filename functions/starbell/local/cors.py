"""CORS as an HTTP API does it: the gateway answers preflights itself, and overrides a function's CORS headers."""

from collections.abc import Callable, Mapping
from typing import Any

from werkzeug.http import parse_list_header
from werkzeug.wrappers import Response


class Cors:
    def __init__(self, configuration: Mapping[str, Any]) -> None:
        self._origins = [origin.lower() for origin in configuration["AllowOrigins"]]
        self._methods = configuration["AllowMethods"]
        self._headers = [name.lower() for name in configuration["AllowHeaders"]]
        self._exposed = [name.lower() for name in configuration["ExposeHeaders"]]
        self._max_age = configuration["MaxAge"]

    def answer(self, method: str, headers: Mapping[str, str], call_route: Callable[[], Response]) -> Response:
        origin = headers.get("origin")
        if method == "OPTIONS" and origin and "access-control-request-method" in headers:
            return Response(status=204, headers=self._preflight(origin, headers))
        reply = call_route()
        for name in [name for name, _ in reply.headers if name.lower().startswith("access-control-")]:
            reply.headers.remove(name)
        if origin and (allowed := self._allow(origin)):
            reply.headers.extend(allowed | {"Access-Control-Expose-Headers": ",".join(self._exposed)})
        return reply

    def _preflight(self, origin: str, headers: Mapping[str, str]) -> dict[str, str]:
        """A preflight that asks for too much gets no CORS headers at all."""
        asked = parse_list_header(headers.get("access-control-request-headers", "").lower())
        allowed = self._allow(origin)
        if (
            not allowed
            or headers["access-control-request-method"] not in self._methods
            or set(asked) - {*self._headers}
        ):
            return {}
        return allowed | {
            "Access-Control-Allow-Methods": ",".join(self._methods),
            "Access-Control-Allow-Headers": ",".join(self._headers),
            "Access-Control-Max-Age": str(self._max_age),
        }

    def _allow(self, origin: str) -> dict[str, str]:
        if "*" in self._origins:
            return {"Access-Control-Allow-Origin": "*"}
        # Besides exact origins, the gateway takes https://* and http://*.
        if origin.lower() in self._origins or f"{origin.partition('://')[0]}://*" in self._origins:
            return {"Access-Control-Allow-Origin": origin, "Vary": "Origin"}
        return {}
