"""Minutes and todos as files to take away."""

from bot.exports.export import Export
from bot.exports.minutes import MinutesFormat, minutes_file
from bot.exports.todos import TodosFormat, todos_file

__all__ = ["Export", "MinutesFormat", "TodosFormat", "minutes_file", "todos_file"]
