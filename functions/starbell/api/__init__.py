"""From an HTTP event or an invoke payload to a checked request, and from a result or an error back."""
