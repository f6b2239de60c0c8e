"""Sees the pushes that the service publishes to SNS, since no phone will."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Push:
    platform: str  # SNS's name: APNS, APNS_SANDBOX or GCM
    token: str
    payload: Any


def watch_pushes(sns: Any, token_of: Callable[[str], str], on_push: Callable[[Push], None]) -> None:
    def remember(params: dict[str, Any], context: dict[str, Any], **_: object) -> None:
        context["published"] = params

    def report(parsed: dict[str, Any], context: dict[str, Any], **_: object) -> None:
        if "MessageId" in parsed:
            endpoint = context["published"]["TargetArn"]
            platform = endpoint.split("/")[1]
            on_push(
                Push(platform, token_of(endpoint), json.loads(json.loads(context["published"]["Message"])[platform]))
            )

    sns.meta.events.register("before-parameter-build.sns.Publish", remember, unique_id="starbell-remember-push")
    sns.meta.events.register("after-call.sns.Publish", report, unique_id="starbell-report-push")
