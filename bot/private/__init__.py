"""Answers to messages sent to the bot outside any group. They are answered, and not stored."""
