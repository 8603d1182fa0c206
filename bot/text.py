"""Text as people type it into a command or a form."""


def encodable(text: str) -> str:
    """Without NUL, which PostgreSQL cannot store, and halves of emoji, which UTF-8 cannot write."""
    return text.encode(errors="ignore").decode().replace("\0", "")
