"""Reminders and the weekly report."""
