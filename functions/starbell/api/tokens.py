"""Verifying a JWT. The stack's configuration picks the algorithm and the key; the token never does."""

import json
import math
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit

import jwt
from botocore.exceptions import BotoCoreError, ClientError

from starbell import aws, process
from starbell.api.http import Unauthorized
from starbell.errors import Misconfigured, Unavailable
from starbell.settings import settings

T = TypeVar("T")

KEY_LIFETIME_SECONDS = 300
KEY_LIFETIME_IN_OUTAGE_SECONDS = 3600
SECONDS_BETWEEN_FETCHES = 10  # so that a flood of bad tokens does not become a flood of fetches
FETCH_TIMEOUT_SECONDS = 2
PUBLIC_KEY_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")

# `iat` is left alone because an issuer's clock may be ahead of ours, and `sub` because ids may be integers.
_CHECKS: Any = {"require": ["exp"], "verify_iat": False, "verify_sub": False, "verify_jti": False, "verify_aud": False}


class _Keys(Generic[T]):
    """Cached key material. It is fetched early when a token suggests a rotation, and outlasts an outage."""

    def __init__(self, fetch: Callable[[], T]) -> None:
        self._fetch = fetch
        self._keys = fetch()
        self._fetched_at = time.monotonic()
        self._refetch_after = -math.inf

    def verify(self, check: Callable[[T], dict[str, Any]]) -> dict[str, Any]:
        age = time.monotonic() - self._fetched_at
        if age >= KEY_LIFETIME_IN_OUTAGE_SECONDS:
            self._keys, self._fetched_at = self._fetch(), time.monotonic()
        elif age >= KEY_LIFETIME_SECONDS:
            with suppress(Unavailable):
                self._refetch()
        try:
            return check(self._keys)
        except jwt.InvalidSignatureError:
            self._refetch()
            return check(self._keys)

    def _refetch(self) -> None:
        if time.monotonic() >= self._refetch_after:
            self._refetch_after = time.monotonic() + SECONDS_BETWEEN_FETCHES
            self._keys, self._fetched_at = self._fetch(), time.monotonic()


def verified_claims(token: str) -> dict[str, Any]:
    config = settings()
    if sum(map(bool, (config.jwt_secret_arn, config.jwt_secret_parameter, config.oidc_issuer))) != 1:
        raise Misconfigured("give exactly one of a secret's ARN, a secret parameter and an OIDC issuer")
    if config.oidc_issuer and not config.oidc_audience:
        raise Misconfigured("an OIDC issuer needs an audience")
    try:
        if config.oidc_issuer:
            return _issuer_keys().verify(lambda keys: _check_with_issuer(token, keys))
        return _secret().verify(lambda secret: _check_with_secret(token, secret))
    except jwt.ExpiredSignatureError:
        raise Unauthorized("the token has expired") from None
    except jwt.MissingRequiredClaimError as error:
        raise Unauthorized(f"the token has no {error.claim} claim") from None
    except (jwt.InvalidTokenError, ValueError, TypeError, OverflowError, RecursionError) as error:
        # Only the error's name: its text can quote the token.
        raise Unauthorized(f"the token is not valid ({type(error).__name__})") from None


def _check_with_secret(token: str, secret: str) -> dict[str, Any]:
    return jwt.decode(token, secret, algorithms=["HS256"], options=_CHECKS)


def _check_with_issuer(token: str, keys: list[jwt.PyJWK]) -> dict[str, Any]:
    key_id = jwt.get_unverified_header(token).get("kid")
    # OIDC lets an issuer with a single key leave out its id.
    key = next((key for key in keys if key.key_id == key_id or (key_id is None and len(keys) == 1)), None)
    if key is None:
        raise jwt.InvalidSignatureError
    claims = jwt.decode(token, key, algorithms=[key.algorithm_name], issuer=settings().oidc_issuer, options=_CHECKS)
    # Cognito's access tokens have `client_id` in place of `aud`. API Gateway's own authorizer reads them this way too.
    audience = claims.get("aud", claims.get("client_id"))
    if settings().oidc_audience not in (audience if isinstance(audience, list) else [audience]):
        raise jwt.InvalidAudienceError
    return claims


def _fetch_secret() -> str:
    source = settings().jwt_secret_arn or settings().jwt_secret_parameter
    try:
        if settings().jwt_secret_arn:
            secret = aws.client("secretsmanager").get_secret_value(SecretId=source).get("SecretString", "")
        else:
            secret = aws.client("ssm").get_parameter(Name=source, WithDecryption=True)["Parameter"]["Value"]
    except BotoCoreError as error:
        raise Unavailable("the store that holds the token secret did not answer") from error
    except ClientError as error:
        code = error.response["Error"]["Code"]
        is_passing = "Throttling" in code or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500
        raise (Unavailable if is_passing else Misconfigured)(f"cannot read the token secret ({code})") from error
    if not secret.strip():
        raise Misconfigured("the token secret is empty, or not text")
    return str(secret)


def _fetch_issuer_keys() -> list[jwt.PyJWK]:
    try:
        discovery = _fetch_json(f"{settings().oidc_issuer.rstrip('/')}/.well-known/openid-configuration")
        keys = jwt.PyJWKSet.from_dict(_fetch_json(discovery["jwks_uri"])).keys
    except (OSError, HTTPException, ValueError, LookupError, TypeError, jwt.PyJWTError) as error:
        raise Unavailable("cannot fetch the OIDC issuer's keys") from error
    return [key for key in keys if key.algorithm_name in PUBLIC_KEY_ALGORITHMS and key.public_key_use != "enc"]


def _fetch_json(url: str) -> Any:
    address = urlsplit(url)
    if address.scheme != "https" and not (address.scheme == "http" and address.hostname in ("127.0.0.1", "localhost")):
        raise Misconfigured("the OIDC issuer and its keys must be at https addresses")
    with urllib.request.urlopen(url, timeout=FETCH_TIMEOUT_SECONDS) as response:
        return json.load(response)


_secret = process.remembered(lambda: _Keys(_fetch_secret))
_issuer_keys = process.remembered(lambda: _Keys(_fetch_issuer_keys))
