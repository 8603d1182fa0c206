"""A document's text: its structure, its passages, and finding the ones that answer a question."""
