"""会话内容存档: the only source of messages that do not mention the bot."""
