import json
import re
from types import SimpleNamespace

from tests.client.proxy import answer, function_error

CONFIGURATION = "/2015-03-31/functions/starbell-GetUnreadCount/configuration"


def lines(result, verdict):
    return [line.removeprefix(verdict).strip() for line in result.out.splitlines() if line.startswith(verdict)]


def as_oidc_stack(call):
    status, headers, body = call.forward()
    configuration = json.loads(body)
    configuration["Environment"]["Variables"] |= {
        "STARBELL_JWT_SECRET_ARN": "",
        "STARBELL_OIDC_ISSUER": "https://issuer.example",
    }
    return status, headers, json.dumps(configuration).encode()


def test_a_stack_with_its_own_types_and_claim_passes_and_is_left_empty(starbell, serve, tmp_path):
    types = tmp_path / "types.toml"
    types.write_text('[cheer]\nrepeat = "group"\nrequires = ["actor_id", "target_id"]\n')
    server = serve("--types", types, "--parameter", "UserClaim=sub")
    server.invoke(
        "CreateBroadcast", {"all_stars": True, "type": "cheer", "title": "All", "data": {"actor_id": 1, "target_id": 1}}
    )

    result = starbell("smoke", at=server)

    assert (result.status, lines(result, "FAILED"), lines(result, "skipped")) == (0, [], [])
    assert {line.partition(":")[0] for line in lines(result, "ok")} == {"invoke", "HTTP", "queue"}
    assert "starbell-smoke" not in str(server.client("dynamodb").scan(TableName=server.table)["Items"])


def test_each_fault_is_named_and_the_other_checks_still_run(starbell, proxy):
    proxy.plan("RetractNotification", function_error("ImportError", "No module named pydantic"))
    proxy.plan("/api/v1/notifications/unread-count", answer(200, {}))
    proxy.plan("/api/v1/notifications/devices", answer(404, {"message": "Not Found"}))

    result = starbell("smoke", at=proxy)

    retract, stranger, devices = lines(result, "FAILED")
    assert result.status == 1
    assert "RetractNotification failed with ImportError: No module named pydantic" in retract
    assert re.search("no token is refused: GET .* answered 200, not 401", stranger)
    assert re.search("DELETE .*/devices answered 404, not 200", devices)
    assert lines(result, "ok")[-1] == "invoke: erase the throwaway user"


def test_an_oidc_stack_without_a_token_says_what_was_skipped(starbell, proxy):
    proxy.plan(CONFIGURATION, as_oidc_stack)
    result = starbell("smoke", at=proxy)
    assert (result.status, lines(result, "skipped")) == (0, ["HTTP with a token: the stack uses OIDC, so give --token"])


def test_a_given_account_keeps_its_other_data_and_is_refused_if_in_use(starbell, server, user):
    server.create("system", "Welcome", user_id=user)
    before = server.items(user)
    assert starbell("smoke", "--token", server.token(user)).status == 0
    assert server.items(user) == before

    refused = starbell("smoke", "--token", server.token(user), "--type", "system")
    assert (refused.status, server.items(user)) == (1, before)
    assert "test account" in refused.err


def test_with_a_profile_the_api_is_found_in_the_stacks_outputs(starbell, server, proxy, tmp_path, monkeypatch):
    config = tmp_path / "config"
    config.write_text(
        f"[profile ops]\nendpoint_url = {proxy.url}\naws_access_key_id = local\naws_secret_access_key = local\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))
    described = f"""<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs><member>
        <OutputKey>ApiUrl</OutputKey><OutputValue>{server.url}</OutputValue>
        </member></Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>"""
    proxy.plan("/", lambda call: (200, {}, described.encode()))

    result = starbell("smoke", "--profile", "ops", at=SimpleNamespace(url=""))

    assert (result.status, lines(result, "FAILED")) == (0, [])
    assert not [call for call in proxy.calls if call.path.startswith("/api/")]
