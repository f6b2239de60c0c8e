"""What callers see, tested through the real handlers."""
