"""Limits on model calls, which hold across processes."""
