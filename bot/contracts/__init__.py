"""Reviewing a contract: its key terms as quotations, and what does not add up."""
