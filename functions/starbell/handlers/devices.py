"""Devices: where a user's pushes go. PUT and DELETE /notifications/devices"""

from starbell.api.choices import parse_device
from starbell.api.entry import Request, routed
from starbell.core.views import Json
from starbell.features import devices


@routed("platform", "token", "remove")
def handler(request: Request) -> Json:
    user_id = request.user_id()
    removes = request.flag("remove") or request.method == "DELETE"
    if not (request.method or removes or request.raw("platform") or request.raw("token")):
        return {"items": [device.view() for device in devices.devices_of(user_id)]}
    (devices.remove if removes else devices.register)(user_id, *parse_device(request))
    return {}
