"""Lambda in miniature: `python -S -P cold_start.py CODE LAYER HANDLER < event` sees only those two folders."""

import json
import pkgutil
import sys
import uuid
from types import SimpleNamespace

code, layer, handler = sys.argv[1:]
sys.path[:0] = [code, layer]

compiled = []
sys.addaudithook(lambda name, details: compiled.append(str(details[1])) if name == "compile" else None)

context = SimpleNamespace(
    aws_request_id=str(uuid.uuid4()),
    function_name="starbell",
    memory_limit_in_mb="512",
    invoked_function_arn="arn:aws:lambda:us-east-1:123456789012:function:starbell",
    get_remaining_time_in_millis=lambda: 600_000,
)
result = pkgutil.resolve_name(handler)(json.load(sys.stdin), context)
from_source = [path for path in compiled if path.startswith((code, layer))]
print(json.dumps({"result": result, "from_source": from_source, "modules": sorted(sys.modules)}))
