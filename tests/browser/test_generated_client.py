import json
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def test_a_typescript_client_generated_from_the_openapi_file_works(server, user, node_modules):
    def run(*command):
        done = subprocess.run(command, cwd=node_modules.parent, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for title in "ABC":
        user.notify(title)
    shutil.copy(HERE / "generated_client.ts", node_modules.parent)
    run(node_modules / ".bin/openapi-typescript", HERE.parents[1] / "docs/openapi.yaml", "-o", "starbell.d.ts")
    run(node_modules / ".bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "generated_client.ts")

    seen = json.loads(run("node", "generated_client.js", server.url, user.token))
    assert "type" in seen.pop("detail")
    assert seen == {
        "counts": [3, 2, 1, 0, 0],
        "statuses": [304, 200, 200, 400],
        "titles": ["C", "B", "A"],
        "muted": ["like"],
    }
