"""Preferences: what an inbox mutes. GET and PUT /notifications/preferences"""

from starbell.api.choices import parse_preferences
from starbell.api.entry import Request, routed
from starbell.core.views import Json
from starbell.features import EXTENSIONS, preferences


@routed("preferences", body="preferences")
def handler(request: Request) -> Json:
    inbox, document = request.inbox(), request.raw("preferences")
    if document is None and request.method != "PUT":
        return preferences.read(inbox).view()
    return preferences.replace(inbox, parse_preferences(document), EXTENSIONS).view()
