"""Commands in the chat, carried out by rules alone."""
