"""Commands said to the bot, read by rules alone."""

from rules.commands.command import Command, Switch, Verb
from rules.commands.parser import looks_like_command, parse

__all__ = ["Command", "Switch", "Verb", "looks_like_command", "parse"]
