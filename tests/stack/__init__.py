"""The SAM stack: its template, its build, and its functions as deployed."""
