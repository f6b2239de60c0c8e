"""ExpireNotifications: on a schedule, hands what retention has passed to TTL."""

from starbell.api.entry import Context, invoked
from starbell.core.views import Json
from starbell.features import retention


@invoked
def handler(event: object, context: Context) -> Json:
    return retention.sweep(context.get_remaining_time_in_millis() / 1000)
