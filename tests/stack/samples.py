"""The functions of template.yaml, and their samples in events/."""

import json

from starbell.local.cloudformation import load_template
from tests.stack.tools import ROOT

HANDLERS = {
    logical_id: resource["Properties"]["Handler"]
    for logical_id, resource in load_template()["Resources"].items()
    if resource["Type"] == "AWS::Serverless::Function"
}


def module_name(function):
    return HANDLERS[function].split(".")[-2]


def sample(function):
    return json.loads((ROOT / "events" / f"{module_name(function)}.json").read_text(encoding="utf-8"))
