"""A candidate prompt or model that reads what the live one reads: stored and compared, and nothing more."""
