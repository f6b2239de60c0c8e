"""Creates in moto what a deployment is given: the secret and the platform applications."""

from collections.abc import Callable, Mapping
from typing import Any

Clients = Callable[[str], Any]

SECRET_NAME = "starbell-jwt-secret"
PLATFORMS = {"ApnsApplicationArn": "APNS", "FcmApplicationArn": "GCM"}


def provide_secret(client: Clients, parameters: Mapping[str, str], secret: str) -> dict[str, str]:
    """Store the secret where the parameters say, and return the parameters that now point to it."""
    if "JwtSecretParameter" in parameters:
        name = parameters["JwtSecretParameter"]
        client("ssm").put_parameter(Name=name, Value=secret, Type="SecureString", Overwrite=True)
        return {}
    if "OidcIssuer" in parameters and "JwtSecretArn" not in parameters:
        return {}
    secrets = client("secretsmanager")
    try:
        return {"JwtSecretArn": secrets.create_secret(Name=SECRET_NAME, SecretString=secret)["ARN"]}
    except secrets.exceptions.ResourceExistsException:
        return {"JwtSecretArn": secrets.describe_secret(SecretId=SECRET_NAME)["ARN"]}


def provide_push_applications(client: Clients, parameters: Mapping[str, str], by_default: bool) -> dict[str, str]:
    """A local application for each one that the parameters name. If they name none, `by_default` makes both."""
    platforms = {name: parameters[name].split("/")[1] for name in PLATFORMS if name in parameters}
    if by_default and not platforms:
        platforms = PLATFORMS
    return {
        name: client("sns").create_platform_application(
            Name="starbell", Platform=platform, Attributes={"PlatformCredential": "local"}
        )["PlatformApplicationArn"]
        for name, platform in platforms.items()
    }
