"""Plain text and Markdown. They are read alike, a line at a time, since people mix the two."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.documents import errors
from bot.text import encoding_of
from rules.passages.blocks import Block, row, tidy
from rules.passages.wrapping import Line, is_page_number, paragraphs

_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*+){1,40}---\n")
_HEADING = re.compile(r"(#{1,6})(?: |(?=[^\x00-\x7f]))")
_RULE = re.compile(r"[-=_*|:+ ─━┼┬┴├┤┌┐└┘]{3,}|(?:```|~~~)\w*")
_MARKUP = re.compile(
    r"(?<!\*)\*\*(?P<bold>[^*]{1,300})\*\*(?!\*)|`(?P<code>[^`]{1,300})`|!\[[^\[\]]{0,200}\]\([^()]{0,500}\)"
    r"|\[(?P<label>[^\[\]]{1,200})\]\((?P<link>[^() ]{1,500})\)|</?(?:br|b|u|p|div|span|font|center)\b[^<>]{0,100}>"
    r"|<!--[^<>]{0,500}-->|~~[^~]{1,300}~~|^(?:> ?)+|(?P<entity>&\w{2,6};)"
)
_BAR = re.compile(r"(?<!\\)[|│]")
_NARROWEST_WRAP = 40


def blocks(data: bytes) -> Iterator[Block]:
    text = data.decode(encoding_of(io.BytesIO(data)), "replace").replace("\ufeff", "")
    head = text[:4096]
    if len(_BINARY.findall(head)) > max(2, len(head) / 20) or _WEB_PAGE.match(head):
        raise errors.unsupported()
    if len(text) > errors.MAX_CHARS:
        raise errors.too_long()
    lines = _FRONT_MATTER.sub("", "\n".join(text.splitlines())).split("\n")
    return paragraphs(_lines([line for line in lines if not is_page_number(line.strip())]))


def _lines(lines: Sequence[str]) -> Iterator[Line]:
    margin = _margin(lines)
    in_table = after_gap = fenced = False
    for raw in lines:
        text = tidy(_MARKUP.sub(_unmarked, raw))
        fenced ^= text.startswith(("```", "~~~"))
        if not text or _RULE.fullmatch(text):
            after_gap = True
            continue
        cells = _BAR.split(text.strip("|│")) if text[0] in "|│" or " | " in text else raw.strip().split("\t")
        if not fenced and (heading := _HEADING.match(text)):
            block = Block(text[heading.end() :].strip("# "), level=len(heading[1]))
        elif len(cells) > 2 or (len(cells) == 2 and "\t" not in raw.strip()):
            block = replace(row(cells, opens=not in_table), text=text)
        else:
            block = Block(text)
        if block.text:
            yield Line(block, _width(raw) / margin if margin else 0, apart=after_gap or raw[0].isspace())
        in_table, after_gap = bool(block.cells), False


def _unmarked(match: re.Match[str]) -> str:
    if match["label"]:
        return f"{match['label']}（{match['link']}）" if match["link"].startswith("http") else match["label"]
    return match["bold"] or match["code"] or html.unescape(match["entity"] or "")


def _width(line: str) -> int:
    return len(line.rstrip().encode("gb18030", "replace"))  # a Chinese character takes two bytes and two columns


def _margin(lines: Sequence[str]) -> int | None:
    """The column at which the text was wrapped, if it was: many lines then stop there in mid-sentence."""
    prose = [line.rstrip() for line in lines if line.strip() and not _BAR.search(line) and "\t" not in line]
    margin = max(map(_width, prose), default=0)
    cut = sum(_width(line) > 0.85 * margin and line[-1] not in "。！？；：.!?" for line in prose)
    return margin if margin >= _NARROWEST_WRAP and cut >= max(3, len(prose) / 8) else None
