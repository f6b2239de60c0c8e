"""The first minute: one inbox to try, its token, the demo page and the commands that the server prints."""

import json
import shlex
from importlib.resources import files

from starbell.core.types import load_types
from starbell.local.stack import LocalStack
from starbell.local.tokens import sign_token
from starbell.settings import settings

USER_ID = "42"
STAR_ID = "1"
TOKEN_SECONDS = 7 * 24 * 3600


def demo_page(stack: LocalStack) -> str:
    inbox = {"token": _token(stack), "user_id": USER_ID, "star_id": _star_id(stack), "types": list(_types())}
    page = (files("starbell") / "web" / "demo.html").read_text(encoding="utf-8")
    return page.replace("__STARBELL_DEMO__", json.dumps(inbox).replace("<", "\\u003c"))


def welcome(stack: LocalStack) -> str:
    url, star_id = stack.options.url, _star_id(stack)
    token = _token(stack)
    about_token = (
        f"A token for user {USER_ID} in star {star_id}:\n  {token}"
        if token
        else f"Tokens come from {stack.blueprint.parameters['OidcIssuer']}. Put one in TOKEN."
    )
    name, kind = next(iter(_types().items()))
    notification = {"user_id": USER_ID, "star_id": star_id, "type": name, "title": "Hello from Starbell"}
    payload = json.dumps(notification | {"data": dict.fromkeys(kind.requires, 7)})
    return f"""\
Starbell is running at {url}
Open that address for the demo. Ctrl+C stops the server.

{about_token}

Create a notification:
  curl {url}/2015-03-31/functions/CreateNotification/invocations -d {shlex.quote(payload)}

Read the badge:
  curl {url}/api/v1/notifications/unread-count -H "Authorization: Bearer {token or "$TOKEN"}"
"""


def _types() -> dict:
    return load_types(settings().types_file)


def _star_id(stack: LocalStack) -> str:
    return str(stack.blueprint.parameters["DefaultStarId"] or STAR_ID)


def _token(stack: LocalStack) -> str:
    """Empty with an OIDC issuer, whose tokens only it can sign."""
    parameters = stack.blueprint.parameters
    if parameters["OidcIssuer"]:
        return ""
    return sign_token(stack.options.jwt_secret, parameters["UserClaim"], USER_ID, [_star_id(stack)], TOKEN_SECONDS)
