"""The model and the rules. Pure: nothing here reads a clock, a setting or the table."""
