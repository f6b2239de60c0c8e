import json

import pytest

from tests.client.proxy import answer, aws_error


def test_export_writes_all_that_the_service_holds_as_json_lines(starbell, server, user, tmp_path):
    ids = {server.create(title="张三\u2028🔔", user_id=user, star_id=star)["id"] for star in (1, 2)}
    path = tmp_path / "user.jsonl"

    printed = starbell("export", "--user", user)
    assert starbell("export", "--user", user, "-o", path).out == ""

    assert {item["id"] for item in printed.json_lines if item.get("title") == "张三\u2028🔔"} == ids
    assert [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] == printed.json_lines
    assert path.stat().st_mode & 0o777 == 0o600


def test_export_never_leaves_half_a_file_or_replaces_one_unasked(starbell, proxy, user, tmp_path):
    path = tmp_path / "user.jsonl"
    path.write_text("earlier")
    assert "--force" in starbell("export", "--user", user, "-o", path).err

    proxy.plan("ExportUser", answer(200, {"items": [{}], "next_cursor": "x"}), aws_error(403, "AccessDeniedException"))
    assert starbell("export", "--user", user, "-o", path, "--force", at=proxy).status == 1
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"user.jsonl": "earlier"}


@pytest.mark.parametrize("reply", [b"", b"\n", b"no\n"])
def test_erase_does_nothing_without_a_yes(starbell, server, user, reply):
    server.create(user_id=user)
    result = starbell("erase", "--user", user, stdin=reply)
    assert (result.status, len(server.items(user))) == (1, 1)
    assert f"Erase user {user} from the stack starbell in {server.url}?" in result.err


@pytest.mark.parametrize(("options", "reply"), [([], b" Y\r\n"), (["--yes"], b"")])
def test_erase_removes_that_user_alone(starbell, server, user, options, reply):
    server.create(user_id=user)
    server.create(user_id=f"{user}-other")
    result = starbell("erase", "--user", user, *options, stdin=reply)
    assert (result.status, result.out.startswith(f"Erased user {user}:")) == (0, True)
    assert starbell("export", "--user", user).out == ""
    assert len(server.items(f"{user}-other")) == 1
