"""Fails `sam build` on a mistake in the types file, which every function would otherwise meet once deployed."""

import sys

from starbell.core.types import load_types
from starbell.errors import Misconfigured

try:
    load_types("starbell/types.toml")
except Misconfigured as error:
    sys.exit(str(error))
