"""Handing a notification to the ingest queue."""

import json

from botocore.exceptions import BotoCoreError, ClientError

from starbell import aws
from starbell.core.ids import tag
from starbell.core.requests import Draft
from starbell.errors import Unavailable
from starbell.settings import settings


def hand_over(draft: Draft, in_doubt: bool) -> None:
    """The envelope keeps the request's identity and time, so it has one effect even if it was in fact committed."""
    message = draft.message
    request = {
        **draft.inbox._asdict(),
        "type": message.type.name,
        "title": message.title,
        "content": message.content,
        "data": json.loads(message.data),
        "idempotency_key": draft.idempotency_key,
        "occurred_at": draft.occurred_at,
    }
    envelope = {
        "request_id": draft.delivery.request_id,
        "sent_at": draft.delivery.accepted_at,
        "in_doubt": in_doubt,
        "request": request,
    }
    if not settings().queue_url:
        raise Unavailable("the inbox is busy or DynamoDB is unavailable, and there is no ingest queue")
    try:
        # The group makes it a fair queue: one inbox's backlog does not delay the others.
        aws.client("sqs").send_message(
            QueueUrl=settings().queue_url, MessageBody=json.dumps(envelope), MessageGroupId=tag(*draft.inbox)
        )
    except (BotoCoreError, ClientError) as error:
        raise Unavailable("neither the inbox nor the ingest queue could take the notification") from error
