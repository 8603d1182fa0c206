"""The one reader behind files, standard input, the console and a conversation pasted to the bot."""

import io
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date, datetime
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO
from zoneinfo import ZoneInfo

from bot.importers.draft import Draft, Layout, Title
from bot.importers.native import MAX_NAME, checked
from bot.importers.notes import Assumption, BadRecordError, Problem, UnreadableChat, shown
from bot.importers.pastes import paste_layout
from bot.importers.records import json_layout
from bot.importers.source import Text, chat_entry, check_size, copy, damaged, unpacking
from bot.importers.stamps import FIRST_YEAR, LAST_YEAR, Stamp, read_stamp
from bot.importers.tables import delimited_layout, workbook_layout
from bot.importers.timeline import Context, Timeline, place_before
from bot.text import encoding_of
from rules.messages import Incoming

MAX_PROBLEMS = 100_000
_IN_MEMORY = 2**20
_BINARY = (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf", b"SQLite f")


class Chat:
    """A chat's messages in the file's order, with local times. Iterate it once.

    `problems` and `assumptions` are complete only when the iteration ends.
    """

    def __init__(self, layout: Layout, context: Context) -> None:
        self.layout = layout.name
        self.title: str | None = None
        self.problems: list[Problem] = []
        self._context = context
        self._timeline = Timeline(context)
        self.assumptions: list[Assumption] = self._timeline.assumptions
        self._room: str | None = None
        if (first := next(_stamps(layout), None)) and first.year is None:
            self._timeline.anchor(_stamps(layout))
        messages = self._read(layout)
        opening = next(messages, None)
        if opening is None:
            raise _no_messages(self.problems)
        self._messages = chain([opening], messages)

    def __iter__(self) -> Iterator[Incoming]:
        yield from self._messages

    def _read(self, layout: Layout) -> Iterator[Incoming]:
        for found in layout.read():
            if isinstance(found, Title):
                self.title = self.title or "".join(filter(str.isprintable, found.text[:MAX_NAME])).strip() or None
            elif isinstance(found, Problem):
                self.problems.append(found)
            else:
                try:
                    yield self._message(found)
                except BadRecordError as error:
                    self.problems.append(error.at(found.line))
            if len(self.problems) >= MAX_PROBLEMS:
                cause = "too many unreadable lines; the rest was not read"
                self.problems.append(Problem(self.problems[-1].line, cause, "读不了的行太多，后面的内容没有读"))
                return

    def _message(self, draft: Draft) -> Incoming:
        self._room = self._room or draft.room
        if draft.room and draft.room != self._room:
            room = shown(draft.room)
            raise BadRecordError(f'from another group, "{room}"; import it apart', f"属于另一个群“{room}”，请分开导入")
        if draft.when in (None, ""):
            raise BadRecordError("time: Field required", "缺少时间")
        try:
            time = self._timeline.place(read_stamp(draft.when))
        except BadRecordError as error:
            raise BadRecordError(f"time: {error.english}", error.chinese) from None
        message = checked(draft.fields | {"time": time})
        if "\ufffd" in message.text or "\ufffd" in message.sender:
            self.problems.append(damaged(draft.line))
        if (quote := message.quote) and (quote.time or draft.quoted_when):
            said = self._context.local(quote.time) if quote.time else place_before(read_stamp(draft.quoted_when), time)
            return replace(message, quote=replace(quote, time=said))
        return message


def read_chat(
    source: IO[bytes], *, now: datetime, zone: ZoneInfo, year: int | None = None, day: date | None = None
) -> Chat:
    """Recognise a chat by its content, or raise UnreadableChat. `source` is used up, and may be closed, on return.

    `now` is naive local time. `year` and `day` are those of the first message that lacks them.
    """
    context = _context(now, zone, year, day)
    with ExitStack() as files:
        chat = Chat(_file_layout(_spooled(source, files), files), context)
        weakref.finalize(chat, files.pop_all().close)
        return chat


def read_text(text: str, *, now: datetime, zone: ZoneInfo, year: int | None = None, day: date | None = None) -> Chat:
    """Like `read_chat`, for pasted text."""
    data = text.encode("utf-8", "ignore")
    check_size(len(data))
    return Chat(_text_layout(Text(io.BytesIO(data), "utf_8")), _context(now, zone, year, day))


def looks_like_chat(text: str) -> bool:
    """Whether a message to the bot is a pasted conversation, and not a question, a notice or a list."""
    try:
        layout = _text_layout(Text(io.BytesIO(text[:20_000].encode("utf-8", "ignore")), "utf_8"))
    except UnreadableChat:
        return False
    drafts = islice((found for found in layout.read() if isinstance(found, Draft) and found.fields.get("text")), 50)
    said = [(str(draft.fields.get("sender")), draft.when) for draft in drafts]
    speakers = len({sender for sender, _ in said})
    timed = [when for _, when in said if not isinstance(when, Stamp) or when.clock]
    dated = [when for when in timed if not isinstance(when, Stamp) or when.has_day]
    return len(dated) >= 2 or (speakers >= 2 and (len(timed) >= 2 or len(said) >= 3))


def _context(now: datetime, zone: ZoneInfo, year: int | None, day: date | None) -> Context:
    for given in (year, day.year if day else None):
        if given is not None and not FIRST_YEAR <= given <= LAST_YEAR:
            raise UnreadableChat(
                f"The year must be from {FIRST_YEAR} to {LAST_YEAR}, not {given}.",
                f"年份要在{FIRST_YEAR}到{LAST_YEAR}之间。",
            )
    return Context(now, zone, year, day)


def _spooled(source: IO[bytes], files: ExitStack) -> IO[bytes]:
    """A copy that can be read twice, as standard input cannot."""
    file = files.enter_context(SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
    copy(source, file)
    return file


def _file_layout(file: IO[bytes], files: ExitStack) -> Layout:
    start = file.read(8)
    if start.startswith(_BINARY):
        raise UnreadableChat(
            "This kind of file cannot be read. Give text, CSV, JSON, ZIP or xlsx (not xls, PDF or a picture).",
            "读不了这种文件。请粘贴文字，或者上传 txt、csv、json、zip、xlsx 文件（不支持 xls、PDF 和截图）。",
        )
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with unpacking():
            archive = files.enter_context(zipfile.ZipFile(file))
            if "xl/workbook.xml" in archive.namelist():
                # zipfile never yields more than an entry's stated size.
                check_size(sum(entry.file_size for entry in archive.infolist()))
                return workbook_layout(file)
            entry = chat_entry(archive)
            check_size(entry.file_size)
            file = _spooled(files.enter_context(archive.open(entry)), files)
    return _text_layout(Text(file, encoding_of(file)))


def _text_layout(text: Text) -> Layout:
    if not text.head.strip():
        raise UnreadableChat("The chat is empty.", "内容是空的。")
    if layout := json_layout(text) or delimited_layout(text) or paste_layout(text):
        return layout
    raise UnreadableChat(
        'This is not a chat in any known layout. Give messages copied from a chat window, lines like "名字：内容", '
        "JSON lines, or a table with the columns 时间, 发送人 and 内容.",
        "没认出这是聊天记录。可以直接粘贴从聊天窗口复制的消息，或者每行写成“名字：内容”，"
        "也可以上传带“时间”“发送人”“内容”三列的表格。",
    )


def _stamps(layout: Layout) -> Iterator[Stamp]:
    for found in layout.read():
        if isinstance(found, Draft):
            with suppress(BadRecordError):
                yield read_stamp(found.when)


def _no_messages(problems: list[Problem]) -> UnreadableChat:
    english = "".join(f"\n{problem.english}" for problem in problems[:5])
    chinese = "".join(f"\n{problem.chinese}" for problem in problems[:5])
    if len(problems) > 5:
        english += f"\nand {len(problems) - 5} more"
        chinese += f"\n另有{len(problems) - 5}处"
    return UnreadableChat(f"The chat holds no readable message.{english}", f"没有读到任何消息。{chinese}")
