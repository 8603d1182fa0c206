"""Reading chats from files and pasted text. Nothing here knows about storage."""

from bot.importers.archive import archive_message
from bot.importers.bodies import split_wecom_quote
from bot.importers.chat import Chat, looks_like_chat, read_chat, read_text
from bot.importers.native import MessageIn
from bot.importers.notes import Assumption, BadRecordError, Problem, UnreadableChat

__all__ = [
    "Assumption",
    "BadRecordError",
    "Chat",
    "MessageIn",
    "Problem",
    "UnreadableChat",
    "archive_message",
    "looks_like_chat",
    "read_chat",
    "read_text",
    "split_wecom_quote",
]
