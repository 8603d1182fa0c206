"""A post, in no platform's terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rules.ledger import Key

INDENT = "\u3000"


@dataclass(frozen=True)
class Line:
    text: str
    """Plain text with its bullet. Whatever it holds, no channel may let it act as markup."""
    evidence: tuple[int, ...] = ()
    """The seqs of the messages behind it."""
    calls: int | None = None
    """A member to @-mention, where the channel can."""
    item: Key | None = None
    calls_everyone: bool = False
    details: Sequence[str] = ()
    """Further rows, indented under the text."""


@dataclass(frozen=True)
class Section:
    title: str | None
    lines: Sequence[Line]


@dataclass(frozen=True)
class Post:
    title: str | None
    sections: Sequence[Section]
    request_id: str | None = None
    """The run that made it, for feedback to refer to."""

    @classmethod
    def of(cls, text: str, request_id: str | None = None) -> "Post":
        return cls(None, [Section(None, [Line(line) for line in text.splitlines()])], request_id)

    @property
    def text(self) -> str:
        """As it is printed, and as it pastes into any chat."""
        lines = [self.title] if self.title else []
        for section in self.sections:
            if section.title:
                lines += ["", section.title] if lines else [section.title]
            lines += [row for line in section.lines for row in (line.text, *(INDENT + row for row in line.details))]
        return "\n".join(lines)

    def reworded(self, change: Callable[[str], str]) -> "Post":
        def reword(line: Line) -> Line:
            return replace(line, text=change(line.text), details=tuple(map(change, line.details)))

        sections = [replace(section, lines=[reword(line) for line in section.lines]) for section in self.sections]
        return replace(self, sections=sections)
