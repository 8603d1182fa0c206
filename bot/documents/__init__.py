"""A group's reference documents, and contracts."""
