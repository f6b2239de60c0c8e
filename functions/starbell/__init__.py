"""Starbell: the notification bell for apps, run in your own AWS account."""
