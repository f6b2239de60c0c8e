"""IngestNotifications: creates and retracts from the queue."""

from typing import Any

from starbell.api import messages
from starbell.api.entry import Context, invoked
from starbell.core.views import Json
from starbell.features import EXTENSIONS
from starbell.operations.ingest import ingest


@invoked
def handler(event: Any, context: Context) -> Json:
    if isinstance(event, dict) and "check" in event:
        return {"problems": messages.problems_of(event["check"])}
    records = messages.records_of(event)
    done = ingest(messages.valid_requests(records), context.get_remaining_time_in_millis() / 1000, EXTENSIONS)
    return {"batchItemFailures": [{"itemIdentifier": r["messageId"]} for r in records if r["messageId"] not in done]}
