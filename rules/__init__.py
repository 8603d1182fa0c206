"""Pure functions and their word lists. No clock, network or database."""
