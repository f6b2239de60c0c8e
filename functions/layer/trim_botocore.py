"""Cuts the layer's copy of botocore's data down to what the functions use, since every cold start parses it."""

import gzip
import json
import shutil
import sys
from pathlib import Path
from typing import Any

SERVICES = {"dynamodb", "secretsmanager", "sns", "sqs", "ssm"}


def trim(data: Path) -> None:
    for service in [path for path in data.iterdir() if path.is_dir()]:
        if service.name not in SERVICES:
            shutil.rmtree(service)
    for model in data.glob("*/*/service-2.json.gz"):
        remove_documentation(model)
    remove_other_endpoints(data / "endpoints.json")


def remove_documentation(compressed: Path) -> None:
    """Most of a service's model is prose for help()."""

    def without_prose(node: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in node.items() if not (key == "documentation" and isinstance(value, str))}

    model = json.loads(gzip.decompress(compressed.read_bytes()), object_hook=without_prose)
    compressed.unlink()
    write(compressed.with_suffix(""), model)


def remove_other_endpoints(path: Path) -> None:
    endpoints = json.loads(path.read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: entry for name, entry in partition["services"].items() if name in SERVICES}
    write(path, endpoints)


def write(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, separators=(",", ":")))


if __name__ == "__main__":
    trim(Path(sys.argv[1]))
