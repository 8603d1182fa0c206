"""What members tell the bot, as opposed to what they ask of it: statements, quotes and pasted conversations."""
