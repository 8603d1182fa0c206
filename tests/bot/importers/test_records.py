import json
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from bot.importers import BadRecordError, MessageIn, archive_message, split_wecom_quote
from bot.importers.native import MAX_TEXT
from rules.messages import Incoming, Quote
from tests.bot.importers.support import line, read, said, times

TIME = datetime(2026, 6, 3, 10, 15)


def message(**fields):
    return MessageIn.model_validate(json.loads(line()) | fields).incoming()


def test_every_field_reaches_the_message():
    given = message(id=12, sender_id=7, reply_to=9, mentions=["马骁"], quote={"text": "好", "sender": "马骁"}, other=1)
    assert given == Incoming(TIME, "周岚", "早", "12", "7", "9", ("马骁",), Quote("好", "马骁"))


def test_a_recall_needs_no_text():
    assert message(text=None, recalls="m1").recalls == "m1"


def test_characters_that_cannot_be_stored_are_dropped():
    assert message(text="\x1b[32m早\0\ud83d", sender="周\0岚\n", quote="好\udc00") == message(quote="好")


@pytest.mark.parametrize(
    "written",
    [
        *("2026-06-03T10:15:00", "2026-06-03 10:15", "2026/6/3 10:15:00.000", "2026.6.3 10:15", "03.06.2026 10:15"),
        *("2026年6月3日 10时15分", "2026年06月03日 周三 上午10:15", "２０２６－０６－０３ １０：１５"),
        *("2026-06-03T02:15:00Z", "2026-06-03T10:15:00+08:00", "2026-06-02 21:15:00 -0500", "2026-06-03 10:15 GMT+8"),
        *("Jun 3, 2026 10:15 AM", "Wed, 03 Jun 2026 02:15:00 GMT", "3-Jun-26 10:15", "20260603101500", "20260603T1015"),
        *(1780452900, "1780452900", 1780452900.0, 1780452900000, 1780452900000000),
    ],
)
def test_usual_spellings_of_a_time_agree(written):
    assert times(line(time=written)) == [str(TIME)]


@pytest.mark.parametrize(("clock", "hour"), [("上午12:05", 0), ("下午12:05", 12), ("中午1:05", 13), ("11:05 PM", 23)])
def test_twelve_hour_clocks(clock, hour):
    assert message(time=f"2026-06-03 {clock}").time.hour == hour


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("time", value) for value in ("明天", "6/3 10:15", "2026-02-30", "9999-01-01", 0, 1e300, True, None, [])),
        *(("sender", value) for value in (" ", "长" * 201, None)),
        *(("text", value) for value in ("长" * (MAX_TEXT + 1), None, {})),
        ("id", True),
        ("mentions", [None]),
    ],
    ids=lambda value: str(value)[:12].encode("unicode_escape").decode(),
)
def test_a_bad_field_is_named(field, value):
    with pytest.raises(ValidationError) as caught:
        message(**{field: value})
    assert [fault["loc"][0] for fault in caught.value.errors()] == [field]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"name": "群", "messages": rows, "count": 3}])
def test_json_documents_longer_than_the_buffer_are_read_whole(indent, wrap):
    texts = [f"{number}" + "长" * 9000 for number in range(300)]
    document = json.dumps(wrap([json.loads(line(text=text)) for text in texts]), indent=indent, ensure_ascii=False)
    assert said(document) == [("周岚", text) for text in texts]


def test_objects_in_other_words_are_read_like_table_rows():
    assert said('[{"时间": "2026-06-03 10:15", "发送人": "周岚", "内容": "早"}]') == [("周岚", "早")]


@pytest.mark.parametrize(("start", "comma", "end"), [("", "", ""), ("[", ",", "]")])
def test_bad_records_are_named_and_the_rest_is_read(start, comma, end):
    deep = '{"text": ' + "[" * 5000
    rows = [line(id=1), line()[:-9], line(sender=""), "7", deep, line(time="某天"), line(id=2)]
    chat, messages = read(start + f"{comma}\n".join(rows) + end)
    assert [message.id for message in messages] == ["1", "2"]
    assert [problem.line for problem in chat.problems] == [2, 3, 4, 5, 6]
    assert chat.problems[1].chinese == "第3行：发送人是空的"


def test_an_array_that_is_cut_short_says_so():
    chat, messages = read(f"[{line()},\n{line()},")
    assert (len(messages), chat.problems[0].english) == (2, "line 2: the file is cut short")


@pytest.mark.parametrize(
    ("content", "text", "quote"),
    [
        (
            "This is a quote/reply:\n“Amy@微信:\n周五 10:00”\n------\n好\n------\n行",
            "好\n------\n行",
            Quote("周五 10:00", "Amy"),
        ),
        ("这是一条引用/回复消息：\n“10:00 开会”\n------\n好", "好", Quote("10:00 开会")),
        ("甲\n------\n乙", "甲\n------\n乙", None),
    ],
)
def test_wecoms_flattened_quote_is_split(content, text, quote):
    assert split_wecom_quote(content) == (text, quote)


def archived(kind, **body):
    return {"msgid": "a1", "action": "send", "from": "lin", "msgtime": 1780452900000, "msgtype": kind} | body


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (archived("file", file={"filename": "报价.xlsx"}), "[文件] 报价.xlsx"),
        (archived("markdown", info={"content": "**早**"}), "**早**"),
        (
            archived("docmsg", doc={"title": "周报", "link_url": "https://example.com"}),
            "[文档] 周报 https://example.com",
        ),
        (
            archived("mixed", mixed={"item": [{"type": "text", "content": '{"content": "看"}'}, {"type": "image"}]}),
            "看\n[图片]",
        ),
        (archived("chatrecord", chatrecord={"item": [{"type": "ChatRecordVoice"}]}), "[聊天记录]\n[语音]"),
        (archived("redpacket"), "[其他消息]"),
    ],
)
def test_each_kind_of_archive_record_becomes_text(record, text):
    assert archive_message(record) == Incoming(datetime(2026, 6, 3, 2, 15, tzinfo=UTC), "lin", text, "a1", "lin")


def test_an_archive_notice_is_no_message_and_a_broken_record_is_an_error():
    assert archive_message({"msgid": "a1", "action": "switch", "time": 1, "user": "lin"}) is None
    with pytest.raises(BadRecordError, match="pre_msgid"):
        archive_message(archived("revoke"))


def test_private_messages_in_an_archive_are_never_imported():
    chat, messages = read("\n".join(json.dumps(archived("image", roomid=room)) for room in ("", "wr1")))
    assert (len(messages), [problem.line for problem in chat.problems]) == (1, [1])
