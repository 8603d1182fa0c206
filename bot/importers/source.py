"""From a stream of bytes to text that can be read more than once, without holding it in memory."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from bot.importers.notes import Problem, UnreadableChat, shown

MAX_BYTES = 256 * 2**20
MAX_LINE = 2**20
_HEAD = 2**18
_CHAT_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".jsonl")
# WeChat does not flag the encoding of its entries' names, and zipfile then reads them as code page 437.
_FORWARDED = {"聊天记录.txt", *("聊天记录.txt".encode(encoding).decode("cp437") for encoding in ("utf-8", "gbk"))}

Line = tuple[int, str]


def check_size(size: int) -> None:
    if size <= MAX_BYTES:
        return
    limit = MAX_BYTES // 2**20
    raise UnreadableChat(
        f"The chat is larger than {limit} MB, packed or unpacked. Export it in parts.",
        f"聊天记录（解压后）超过了{limit} MB，请分段导出。",
    )


def copy(source: IO[bytes], target: IO[bytes]) -> None:
    while chunk := source.read(2**16):
        check_size(target.tell() + len(chunk))
        target.write(chunk)
    target.seek(0)


@contextmanager
def unpacking() -> Iterator[None]:
    """The ZIP, zlib, XML and workbook libraries report damage with many unrelated exceptions."""
    try:
        yield
    except UnreadableChat:
        raise
    except Exception as error:
        raise UnreadableChat(
            f"The ZIP file or workbook is damaged or has a password ({shown(error)}).",
            "压缩包或表格文件已损坏，或者设了密码。",
        ) from error


def chat_entry(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The chat in a ZIP. Forwarded attachments, which may be text files too, lie in a folder below it."""
    paths = {entry: PurePosixPath(entry.filename) for entry in archive.infolist()}
    ranks = {
        entry: (path.name not in _FORWARDED, len(path.parts))
        for entry, path in paths.items()
        if path.suffix.lower() in _CHAT_SUFFIXES and not path.name.startswith(".")
    }
    first = min(ranks.values(), default=None)
    best = [entry for entry, rank in ranks.items() if rank == first]
    if len(best) != 1:
        raise UnreadableChat(
            f"The ZIP or Office file holds {len(best)} text files, not one chat. Give the chat itself, as text.",
            "在这个文件里找不到唯一的一份聊天记录，请把聊天记录单独存成文本，或者直接粘贴。",
        )
    return best[0]


class Text:
    """A seekable file's text, with every kind of line break as a newline. Read it one pass at a time."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._file = file
        self._encoding = encoding
        self.head = next(self.chunks(_HEAD), "")
        """Enough of the start to recognise a layout by."""

    def chunks(self, size: int = 2**16) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)("replace"), translate=True)
        self._file.seek(0)
        fenced = None
        while data := self._file.read(size):
            # Files that were joined end to end have byte-order marks in the middle.
            chunk = decoder.decode(data).replace("\ufeff", "").replace("\0", "")
            # Text copied from an assistant or a wiki comes in a Markdown fence.
            if fenced is None:
                chunk, fenced = re.subn(r"\A```[a-z]*(?=\n)", "", chunk)
            yield chunk.rstrip().removesuffix("```") if fenced and len(data) < size else chunk
        yield decoder.decode(b"", final=True)

    def lines(self) -> Iterator[Line]:
        """Numbered lines. One that is far too long for any message is cut, and is still too long."""
        number, rest = 0, ""
        for chunk in self.chunks():
            *lines, last = chunk.split("\n")
            for line in lines:
                number += 1
                yield number, rest + line
                rest = ""
            if len(rest) <= MAX_LINE:
                rest += last
        if rest:
            yield number + 1, rest


def damaged(line: int) -> Problem:
    return Problem(line, "some bytes are not valid text, and were kept as \ufffd", "有乱码，这条消息的其余内容已保留")
