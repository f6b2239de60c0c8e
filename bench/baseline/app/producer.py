"""The baseline's function for services: no resolver and no token, as IAM guards an invoke."""

from typing import Any

import inbox
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext
from inbox import NewNotification, logger, metrics, tracer


@logger.inject_lambda_context
@tracer.capture_lambda_handler
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    notification_id = inbox.create(NewNotification.model_validate(event))
    metrics.add_metric("Created", MetricUnit.Count, 1)
    return {"outcome": "created", "id": notification_id}
