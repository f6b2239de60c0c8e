"""PushNotifications: reads the table's stream, and pushes what was created."""

from starbell.api.entry import Context, invoked
from starbell.core.views import Json
from starbell.features import EXTENSIONS
from starbell.features.push import push_all


@invoked
def handler(event: Json, context: Context) -> Json:
    failed = push_all(event["Records"], EXTENSIONS)
    return {"batchItemFailures": [{"itemIdentifier": record["dynamodb"]["SequenceNumber"]} for record in failed]}
