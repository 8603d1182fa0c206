"""Prompt templates, reply schemas, and how messages become prompt lines."""
