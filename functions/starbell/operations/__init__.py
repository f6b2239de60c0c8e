"""What can be done to an inbox: each operation reads through the store, applies the rules and commits."""
