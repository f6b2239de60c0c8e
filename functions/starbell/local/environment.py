"""Environment variables that keep a process away from AWS."""

import os
from collections.abc import Mapping

DEFAULT_REGION = "us-east-1"
# Nothing can listen on port 0, so a call that nobody routed fails here.
NOWHERE = "http://127.0.0.1:0"


def chosen_region() -> str:
    return os.environ.get("AWS_DEFAULT_REGION", "").strip() or DEFAULT_REGION


def offline_environment(environment: Mapping[str, str], region: str) -> dict[str, str]:
    """`environment` with dummy credentials in place of the user's AWS and Starbell settings."""
    kept = {name: value for name, value in environment.items() if not name.startswith(("AWS_", "STARBELL_"))}
    return kept | {
        "AWS_ACCESS_KEY_ID": "local",
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_DEFAULT_REGION": region,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": NOWHERE,
    }


def replace_environment(environment: Mapping[str, str]) -> None:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)
