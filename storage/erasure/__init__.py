"""Erasing a group or a member, from every table that can hold anything of theirs."""

HANDLED = frozenset(
    {
        "documents",
        "feedback",
        "group_links",
        "groups",
        "items",
        "jobs",
        "member_links",
        "members",
        "message_links",
        "messages",
        "passages",
        "reminders",
        "runs",
        "shared_values",
        "steps",
        "topics",
    }
)
"""A group's rows go by their foreign keys. Before naming a new table here, see to `member.py` and to retention."""
IMPERSONAL = frozenset({"administrators", "sign_ins", "leases", "rates"})
"""The console's accounts, and counters that hold at most an id until they expire."""
