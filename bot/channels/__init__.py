"""The chat platforms, one package each. A platform's words stay inside its package."""
