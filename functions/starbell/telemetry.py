"""Structured logs and metrics. Powertools loads on first use, so a successful poll never pays for it.

Pass only ids, outcomes and reasons: never a token, a title or a body.
"""

import functools
import os
from collections.abc import Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aws_lambda_powertools import Logger

correlation_id: ContextVar[str | None] = ContextVar("correlation_id", default=None)


def _service() -> str:
    return os.environ.get("POWERTOOLS_SERVICE_NAME") or "starbell"


@functools.cache
def _logger() -> "Logger":
    from aws_lambda_powertools import Logger

    return Logger(service=_service(), location=None)


def info(message: str, **facts: object) -> None:
    _logger().info(message, extra={"correlation_id": correlation_id.get(), **facts})


def problem(metric: str, message: str, **facts: object) -> None:
    _logger().warning(message, extra={"correlation_id": correlation_id.get(), **facts})
    count({metric: 1})


def crash() -> None:
    """Reports the exception that is being handled."""
    _logger().exception("Unexpected error", extra={"correlation_id": correlation_id.get()})
    count({"ServerError": 1})


def count(amounts: Mapping[str, int]) -> None:
    from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

    if amounts:
        metrics = EphemeralMetrics(namespace="Starbell", service=_service())
        for name, amount in amounts.items():
            metrics.add_metric(name, MetricUnit.Count, amount)
        metrics.flush_metrics()
