"""Writing a post in a platform's markup, in parts that fit its size limit."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from bot.delivery.post import INDENT, Line, Post

_LINK = re.compile(r"(https?://[A-Za-z0-9._~:/?#@!$&'+,;=%-]+)")
_FULL_WIDTH = str.maketrans("<>[]*_`|~\\", "＜＞［］＊＿｀｜～＼")
_LONGEST_TITLE = 80


def defuse(text: str) -> str:
    """One line that no chat's Markdown or mention tags can act on. None of them documents an escape syntax."""
    pieces = _LINK.split(" ".join(text.split()))
    line = "".join(piece if index % 2 else piece.translate(_FULL_WIDTH) for index, piece in enumerate(pieces))
    return "＃" + line[1:] if line.startswith("#") else line


def utf8_size(text: str) -> int:
    return len(text.encode())


@dataclass(frozen=True)
class Markup:
    limit: int
    """The most that one message may measure."""
    heading: str = "**{}**"
    mention: Callable[[str], str] | None = None
    """The tag that calls a member's platform id."""
    everyone: str | None = None
    """The tag that calls the whole group."""
    escape: Callable[[str], str] = defuse
    newline: str = "\n"
    measure: Callable[[str], int] = utf8_size

    def parts(self, post: Post, ids: Mapping[int, str]) -> list[str]:
        """Split between lines. Each part repeats the title with its number, and the heading that it continues."""
        whole = self._pack(post, ids, self.limit, self._title(post.title))
        if len(whole) <= 1:
            return [self.newline.join(lines) for lines in whole]
        bodies = self._pack(post, ids, self.limit - self._size(self._title(post.title, "（999/999）")), [])
        return [
            self.newline.join(self._title(post.title, f"（{number}/{len(bodies)}）") + body)
            for number, body in enumerate(bodies, 1)
        ]

    def _title(self, title: str | None, number: str = "") -> list[str]:
        text = self.escape((title or "")[:_LONGEST_TITLE]) + number
        return [self.heading.format(text)] if text else []

    def _pack(self, post: Post, ids: Mapping[int, str], room: int, opening: list[str]) -> list[list[str]]:
        parts, used = [list(opening)], self._size(opening)
        called: set[int] = set()
        for section in post.sections:
            heading = self._title(section.title)
            lead = ["", *heading] if heading and parts[-1] else heading
            longest = room - self._size([*opening, "", *self._title(section.title, "（续）")])
            for text in (piece for line in section.lines for piece in self._pieces(line, ids, called, longest)):
                if used + self._size([*lead, text]) > room:
                    lead = heading if lead else self._title(section.title, "（续）" if heading else "")
                    parts.append([])
                    used = 0
                parts[-1] += [*lead, text]
                used += self._size([*lead, text])
                lead = []
        return [part for part in parts if any(part)]

    def _pieces(self, line: Line, ids: Mapping[int, str], called: set[int], room: int) -> Iterator[str]:
        """The line as markup. Only one that is too long for a message of its own is cut, between characters."""
        tag = f" {self.everyone}" if self.everyone and line.calls_everyone else ""
        if self.mention and line.calls is not None and line.calls in ids and line.calls not in called:
            tag += " " + self.mention(re.sub(r"[^\w.@$:+=-]", "", ids[line.calls]))
            called.add(line.calls)
        text, room = self.escape(line.text), room - self.measure(tag + self.newline)
        details = "".join(self.newline + INDENT + self.escape(row) for row in line.details)
        if self.measure(text + details) <= room:
            yield text + tag + details
            return
        text = self.escape(" ".join([line.text, *line.details]))
        while self.measure(text) > room:
            end = room
            while (size := self.measure(text[:end])) > room:
                end = min(end - 1, end * room // size)
            yield text[:end]
            text = self.escape(text[end:])
        yield text + tag

    def _size(self, lines: list[str]) -> int:
        return sum(self.measure(line + self.newline) for line in lines)
