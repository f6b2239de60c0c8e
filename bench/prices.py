"""From one user's day to AWS's monthly bill and quotas. Pure arithmetic: bill.py measures the day."""

from collections import Counter

DAYS = 30
MONTHS_KEPT = 12
PEAK_TO_MEAN = 3
MILLION, GB = 10**6, 2**30

# A line of the bill: the quantity in a user's day that it is charged on, and its list price in us-east-1.
METERED = {
    "API Gateway": ("gateway_requests", 1.00 / MILLION),
    "Lambda requests": ("invokes", 0.20 / MILLION),
    "Lambda time": ("gb_seconds", 0.0000133),
    "DynamoDB writes": ("write_units", 0.625 / MILLION),
    "DynamoDB reads": ("read_units", 0.125 / MILLION),
}
# These depend on choices as much as on the design: how long to keep notifications, and what to log.
UPKEEP = {
    "Storage and backups": ("stored_bytes", (0.25 + 0.20) * MONTHS_KEPT / GB),
    "Logs": ("log_bytes", 0.50 / GB),
}
MONITORING = 10.0  # a round allowance for alarms, metrics, the dashboard and the secret

# A default quota: the quantity that it limits, and how much of it is allowed in a second.
QUOTAS = {
    "API Gateway's 10,000 requests a second": ("gateway_requests", 10_000),
    "Lambda's 10,000 invokes a second": ("invokes", 10_000),
    "Lambda's 1,000 concurrent executions": ("seconds", 1_000),
    "a table's 40,000 write units a second": ("write_units", 40_000),
    "a table's 40,000 read units a second": ("read_units", 40_000),
}


def monthly_bill(day: Counter, users: int) -> dict[str, float]:
    lines = {line: day[quantity] * users * DAYS * price for line, (quantity, price) in (METERED | UPKEEP).items()}
    return lines | {"Monitoring": MONITORING}


def quota_shares(day: Counter, users: int) -> dict[str, float]:
    """How much of each quota the day's peak takes."""
    at_peak = users * PEAK_TO_MEAN / (24 * 3600)
    return {name: day[quantity] * at_peak / allowed for name, (quantity, allowed) in QUOTAS.items()}
