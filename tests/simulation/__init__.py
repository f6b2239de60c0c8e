"""A deterministic fault simulation of the real handlers. `python -m tests.simulation --help` runs it."""
