"""Answering what members say to the bot."""
