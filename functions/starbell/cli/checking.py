"""Asks the stack what it would refuse, since only it knows its types file and parameters."""

from collections.abc import Sequence

from starbell.client import InvalidRequest, Starbell


def problems_of(bell: Starbell, bodies: Sequence[str]) -> list[str | None]:
    """For each message body, why ingest would refuse it, or None. Nothing is stored."""
    if not bodies:
        return []
    try:
        problems: list[str | None] = bell.connection.invoke("IngestNotifications", {"check": bodies})["problems"]
    except InvalidRequest as error:  # too large for one request
        if len(bodies) == 1:
            return [str(error)]
        middle = len(bodies) // 2
        return problems_of(bell, bodies[:middle]) + problems_of(bell, bodies[middle:])
    return problems
