"""Tokens for trying the HTTP API."""

import sys
import time
import warnings
from collections.abc import Sequence

import jwt

SAFE_SECRET_BYTES = 32  # RFC 7518, section 3.2


def warn_if_short(secret: str) -> None:
    """One line, in place of PyJWT's warnings with their source code."""
    warnings.filterwarnings("ignore", message="The HMAC key is")
    if len(secret.encode()) < SAFE_SECRET_BYTES:
        print(f"warning: a secret of under {SAFE_SECRET_BYTES} bytes can be guessed; do not deploy it", file=sys.stderr)


def sign_token(secret: str, user_claim: str, user_id: str, star_ids: Sequence[str], seconds: int) -> str:
    claims: dict[str, object] = {user_claim: user_id, "exp": int(time.time()) + seconds}
    if star_ids:
        claims["star_id"] = star_ids[0] if len(star_ids) == 1 else list(star_ids)
    return jwt.encode(claims, secret, algorithm="HS256")
