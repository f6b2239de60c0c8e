"""Tokens for trying the HTTP API."""

import time
from collections.abc import Sequence

import jwt


def sign_token(secret: str, user_claim: str, user_id: str, star_ids: Sequence[str], seconds: int) -> str:
    claims: dict[str, object] = {user_claim: user_id, "exp": int(time.time()) + seconds}
    if star_ids:
        claims["star_id"] = star_ids[0] if len(star_ids) == 1 else list(star_ids)
    return jwt.encode(claims, secret, algorithm="HS256")
