"""A group: its configuration, and loading it."""

from bot.groups.group import Group, UnknownGroupError, configure, ensure, every, find, load, lock_free, set_home

__all__ = ["Group", "UnknownGroupError", "configure", "ensure", "every", "find", "load", "lock_free", "set_home"]
