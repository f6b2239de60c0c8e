"""The benchmark. `uv run python -m bench --help` lists its sections."""
