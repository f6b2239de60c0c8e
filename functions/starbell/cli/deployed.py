"""Reads a running stack's settings, so that the operator need not repeat them."""

from starbell.cli import CommandError
from starbell.client.connection import Connection


def environment(connection: Connection) -> dict[str, str]:
    """The STARBELL_ variables that the stack's functions run with. Empty ones are unset."""
    function = connection.resource_name("GetUnreadCount")
    configuration = connection.call("lambda", "get_function_configuration", FunctionName=function)
    variables = configuration.get("Environment", {}).get("Variables", {})
    if "STARBELL_TABLE" not in variables:
        raise CommandError(f"{function} has no STARBELL_TABLE variable: is {connection.stack} a Starbell stack?")
    return {name: value for name, value in variables.items() if name.startswith("STARBELL_") and value}


def api_url(connection: Connection) -> str:
    """`starbell serve` answers HTTP at its endpoint. A deployed stack has the address as an output."""
    if connection.endpoint_url:
        return connection.endpoint_url
    (stack,) = connection.call("cloudformation", "describe_stacks", StackName=connection.stack)["Stacks"]
    outputs: dict[str, str] = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", [])}
    if "ApiUrl" not in outputs:
        raise CommandError(f"the stack is {stack['StackStatus']} and has no ApiUrl output")
    return outputs["ApiUrl"]


def jwt_secret(connection: Connection, settings: dict[str, str]) -> str:
    if arn := settings.get("STARBELL_JWT_SECRET_ARN"):
        return str(connection.call("secretsmanager", "get_secret_value", SecretId=arn)["SecretString"])
    if name := settings.get("STARBELL_JWT_SECRET_PARAMETER"):
        return str(connection.call("ssm", "get_parameter", Name=name, WithDecryption=True)["Parameter"]["Value"])
    raise CommandError("the stack has neither an HS256 secret nor an OIDC issuer")
