"""The objects of a JSON file, one at a time and with their line numbers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from bot.importers.notes import Problem
from bot.importers.source import MAX_LINE, Text

Value = tuple[int, Any]

MESSAGE_LIST = re.compile(r'"(?:messages|data|records|items)"\s{0,20}:\s{0,20}\[')
_BETWEEN = re.compile(r"(?:[\s,]|(?:#|//)[^\n]*\n)*+")
_NEXT_OBJECT = re.compile(r"\n[ \t]{0,40}(?=\{)|\}[ ,]{1,3}(?=\{)")
_DECODER = json.JSONDecoder(strict=False)
# Each error costs a search of the whole buffer.
_MOST_ERRORS = 200


def is_comment(line: str) -> bool:
    return line.startswith(("#", "//"))


def json_lines(text: Text) -> Iterator[Value | Problem]:
    for number, line in text.lines():
        if (line := line.strip().removesuffix(",")) and not is_comment(line):
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                yield _not_json(number, error, len(line))


def _not_json(line: int, error: Exception, size: int = 0) -> Problem:
    if size > MAX_LINE:
        return Problem(line, f"the line is longer than {MAX_LINE:,} characters", "这一行太长")
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deeply nested, or a number is too long"
    return Problem(line, f"not valid JSON ({cause.removesuffix(' at')})", "不是有效的 JSON")


class _Buffer:
    """A window on the text that reaches at least one longest record ahead."""

    def __init__(self, text: Text) -> None:
        self._chunks = text.chunks(MAX_LINE)
        self.text, self.at, self.line = "", 0, 1

    def move(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.at = position
        while len(self.text) - self.at < MAX_LINE and (chunk := next(self._chunks, None)) is not None:
            self.text, self.at = self.text[self.at :] + chunk, 0

    def next_character(self) -> str:
        self.move(self.at)
        while (gap := _BETWEEN.match(self.text, self.at)) and gap.end() > self.at:
            self.move(gap.end())
        return self.text[self.at : self.at + 1]

    def open_wrapper(self) -> Any:
        """If an object around the list of messages starts here, step into the list and return what precedes it."""
        with suppress(ValueError, RecursionError):
            # Whole small records, one after another, must not each search the buffer.
            if not MESSAGE_LIST.search(self.text, self.at, _DECODER.raw_decode(self.text, self.at)[1]):
                return None
        for key in islice(MESSAGE_LIST.finditer(self.text, self.at), 3):
            try:
                header = _DECODER.decode(self.text[self.at : key.end()] + "]}")
            except (ValueError, RecursionError):
                continue
            self.move(key.end())
            return header
        return None


def json_document(text: Text) -> Iterator[Value | Problem]:
    """The elements of an array, bare or in a wrapper. The wrapper's other fields come as objects of type header."""
    buffer = _Buffer(text)
    in_list = wrapped = False
    errors = 0
    while character := buffer.next_character():
        line = buffer.line
        if character == "]" and wrapped:
            # What follows the list is read as an object of its own.
            buffer.text, buffer.at = '{"_type":"header"' + buffer.text[buffer.at + 1 :], 0
            in_list = wrapped = False
        elif character in "[]":
            in_list = character == "["
            buffer.move(buffer.at + 1)
            continue
        elif not in_list and (header := buffer.open_wrapper()):
            in_list = wrapped = True
            yield line, header | {"_type": "header"}
            continue
        found = _take(buffer)
        yield found
        errors += isinstance(found, Problem)
        if errors == _MOST_ERRORS:
            yield Problem(buffer.line, "too many JSON errors; the rest was not read", "错误太多，后面的内容没有读")
            return
    if in_list:
        yield Problem(buffer.line, "the file is cut short", "文件不完整，后面可能还有消息")


def _take(buffer: _Buffer) -> Value | Problem:
    """The value that starts here. After an error, reading goes on at the next object."""
    line = buffer.line
    try:
        value, end = _DECODER.raw_decode(buffer.text, buffer.at)
    except (ValueError, RecursionError) as error:
        following = _NEXT_OBJECT.search(buffer.text, buffer.at)
        buffer.move(following.end() if following else len(buffer.text))
        return _not_json(line, error)
    buffer.move(end)
    return line, value
