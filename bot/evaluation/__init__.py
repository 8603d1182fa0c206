"""Measuring minutes against labelled chats."""
