"""One botocore client per AWS service. boto3 would add start-up time and nothing that the functions use."""

import functools
import threading
from typing import Any

import botocore.session
from botocore.config import Config

from starbell import process

clients: dict[str, Any] = {}
process.on_forget(clients.clear)

_creating = threading.Lock()  # a botocore session is not thread-safe
_session = functools.cache(botocore.session.get_session)


def client(service: str) -> Any:
    if service not in clients:
        with _creating:
            if service not in clients:
                clients[service] = _session().create_client(service, config=_config(service))
    return clients[service]


def _config(service: str) -> Config:
    # The default timeouts outlast the gateway's. DynamoDB is retried by store/retry.py alone.
    return Config(
        connect_timeout=1,
        read_timeout=2,
        retries={"mode": "standard", "total_max_attempts": 1 if service == "dynamodb" else 2},
        parameter_validation=False,
        max_pool_connections=32,
        tcp_keepalive=True,
    )
