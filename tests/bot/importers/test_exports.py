import io
import json
import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.importers import UnreadableChat, looks_like_chat, read_text, source
from rules.messages import Quote
from tests.bot.importers.support import EXPORTS, NOW, SAMPLES, ZONE, read, said, sample

PASTES = [name for name in SAMPLES if name.endswith(".txt")]
QUOTED = '纸浆内托打样出来了，单价1.35元, 起订"5000"套'
USER_IDS = {"岑雨桐": "cen.yutong", "卫启航": "wei.qihang", "Nina 柏": "bai.nina", "包装厂老葛": "wmDemo89e46b504f"}


def spaced(text):
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def expected(name):
    """The twelve messages, less what this layout cannot hold."""
    rows = [json.loads(line) for line in sample("expected.jsonl").splitlines()]
    for number, row in enumerate(rows, 1):
        time = datetime.fromisoformat(row["time"])
        if name == "wechat3-win-copy.txt":
            time = datetime(2026, 6, 5)
        elif name.startswith(("wechat", "feishu")):
            time = time.replace(second=0)
        lost = (name, number) in (("wecom-copy.txt", 5), ("memotrace-old.csv", 7))
        sender = USER_IDS[row["sender"]] if name == "wecom-archive.jsonl" else row["sender"]
        yield time, sender, "" if lost else spaced(row["text"])


def standing(data):
    chat, messages = read(data)
    assert chat.problems == []
    recalled = {message.recalls for message in messages if message.recalls}
    kept = [message for message in messages if not message.recalls and message.id not in recalled]
    return [(message.time.replace(microsecond=0), message.sender, spaced(message.text)) for message in kept]


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_layout_gives_the_same_messages(name):
    assert standing((EXPORTS / name).read_bytes()) == list(expected(name))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("encoding", "newline"), [("gb18030", "\r\n"), ("utf-16", "\r\n"), ("utf-8-sig", "\r")])
def test_encodings_and_line_breaks_change_nothing(name, encoding, newline):
    assert standing(sample(name).replace("\n", newline).encode(encoding)) == list(expected(name))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_markdown_fence_around_the_chat_changes_nothing(name):
    assert standing(f"```text\n{sample(name)}\n```\n") == list(expected(name))


@pytest.mark.parametrize("notice", ["10000.0", '"10,000"'])
def test_type_codes_survive_a_spreadsheets_number_format(notice):
    table = sample("memotrace-old.csv").replace(",10000,", f",{notice},").replace(",7,3,", ",7,3.0,")
    assert standing(table) == list(expected("memotrace-old.csv"))


@pytest.mark.parametrize("name", PASTES)
def test_a_paste_that_lost_its_blank_lines_gives_the_same_messages(name):
    squeezed = "\n".join(line for line in sample(name).split("\n") if line.strip())
    assert standing(squeezed) == [(time, who, text.replace("\n\n", "\n")) for time, who, text in expected(name)]


@pytest.mark.parametrize("name", [name for name in PASTES if "mail" not in name])
def test_a_paste_with_doubled_line_breaks_keeps_its_senders_and_times(name):
    doubled = standing(sample(name).replace("\n", "\n\n"))
    assert [message[:2] for message in doubled] == [message[:2] for message in expected(name)]


@pytest.mark.parametrize("name", SAMPLES)
def test_two_exports_joined_end_to_end_are_both_read(name):
    assert standing(sample(name) + "\n\n" + sample(name)) == 2 * list(expected(name))


@pytest.mark.parametrize("text", ["张三：好", "李四：收到", "王芳：联通", "赵六:OK", "小马：行\n周岚：嗯", "喆喆：😀"])
@pytest.mark.parametrize("encoding", ["gb18030", "utf-8", "utf-16"])
def test_very_short_files_are_decoded_rightly(text, encoding):
    assert said(text.encode(encoding)) == said(text) == [tuple(x.replace(":", "：").split("：")) for x in text.split()]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8", "utf-16"])
def test_a_file_longer_than_the_sample_is_decoded_rightly(encoding):
    text = "报价单周五前发我，" * 40
    assert said((f"周岚：{text}\n" * 500).encode(encoding)) == [("周岚", text)] * 500


def test_a_damaged_byte_is_named_and_its_message_kept():
    chat, messages = read("周岚：报价单先发我\n马骁：好的".encode()[:-1])
    assert [message.text for message in messages] == ["报价单先发我", "好\ufffd"]
    assert [problem.line for problem in chat.problems] == [2]


@pytest.mark.parametrize(
    "name",
    ["wecom-copy.txt", "wechat3-mac-copy.txt", "wechat3-win-copy.txt", "memotrace-new.csv", "wecom-archive.jsonl"],
)
def test_a_flattened_quote_is_kept_apart(name):
    assert read(sample(name))[1][6].quote == Quote(QUOTED, "包装厂老葛")


@pytest.mark.parametrize("name", ["chatlog.txt", "chatlog.json"])
def test_a_quote_keeps_its_time_where_the_export_has_it(name):
    assert read(sample(name))[1][6].quote == Quote(QUOTED, "包装厂老葛", datetime(2026, 6, 3, 14, 3, 10))


@pytest.mark.parametrize("name", SAMPLES)
def test_only_real_message_ids_are_kept(name):
    real = name.startswith(("chatlab", "memotrace-new", "wecom-archive"))
    assert read(sample(name))[1][0].id == ("1028702794012290717" if real else None)


@pytest.mark.parametrize("name", ["chatlab.json", "chatlab.jsonl", "memotrace-new.csv", "wecom-archive.jsonl"])
def test_a_recall_names_the_message_that_it_withdraws(name):
    assert [message.recalls for message in read(sample(name))[1] if message.recalls] == ["1064395806386839059"]


@pytest.mark.parametrize("name", ["chatlab.json", "chatlog.json", "chatlog.txt", "memotrace-old.csv"])
def test_a_senders_account_is_kept(name):
    assert read(sample(name))[1][1].sender_id == "wxid_demo77a044dd"


@pytest.mark.parametrize("name", [name for name in SAMPLES if "礼盒改版项目群" in sample(name)])
def test_the_groups_name_is_the_title(name):
    assert read(sample(name))[0].title == "礼盒改版项目群"


@pytest.mark.parametrize("name", ["qq-export.txt", "chatlog.json", "wecom-archive.jsonl"])
def test_another_groups_messages_in_the_file_are_named_and_left_out(name):
    other = sample(name).replace("礼盒改版项目群", "人事群").replace("wrDemo", "wrOther")
    chat, messages = read(sample(name) + other)
    assert messages == read(sample(name))[1]
    assert len(chat.problems) == len(messages)
    assert "another group" in chat.problems[0].english


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_forwarded_zip_is_read_whatever_its_names_encoding(encoding):
    name = "聊天记录.txt".encode(encoding)
    stand_in = "x" * len(name)
    data = zipped({"a.txt": "附件", "media/b.jpg": b"\xff\xd8", stand_in: sample("wechat-forward.txt")})
    assert standing(data.replace(stand_in.encode(), name)) == list(expected("wechat-forward.txt"))


@pytest.mark.parametrize("data", [b"a" * 2001, zipped({"a.txt": "a" * 2001}), zipped({"xl/workbook.xml": "a" * 2001})])
def test_input_past_the_limit_is_refused_packed_or_not(monkeypatch, data):
    monkeypatch.setattr(source, "MAX_BYTES", 2000)
    with pytest.raises(UnreadableChat, match="larger than"):
        read(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        ("\ufeff \n\n", "empty"),
        ("今天天气不错。\n我们去公园吧。", "not a chat"),
        ("品名,数量\n礼盒,3", "not a chat"),
        ("[]", "no readable message"),
        ('{"sender": "周岚", "text": "早"}', "line 1: time"),
        (b"%PDF-1.7", "kind of file"),
        (b"PK\x03\x04broken", "damaged"),
        (zipped({"a.txt": "甲：早", "b.txt": "乙：早"}), "2 text files"),
    ],
)
def test_what_is_no_chat_is_refused_in_both_languages(data, cause):
    with pytest.raises(UnreadableChat, match=cause) as caught:
        read(data)
    assert not caught.value.chinese.isascii()


def assert_read_or_refused(data):
    try:
        chat, messages = read(data)
    except UnreadableChat as error:
        assert (str(error) + error.chinese).encode()
        return
    assert messages
    assert all(m.time.tzinfo is None and m.sender and b"\0" not in (m.sender + m.text).encode() for m in messages)
    assert all((note.english + note.chinese).encode() for note in chat.problems + chat.assumptions)


PIECES = st.sampled_from(
    [*'\n\t,"{}[]:：/- 09\\', "null", "\\ud83d", "\\u0000", "1e999", "2/29", "99", "昨天", "下午", "+25:00", "[]", "{}"]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 999), st.integers(0, 12), PIECES), max_size=12))
def test_a_mangled_export_is_read_or_refused(name, edits):
    text = sample(name)
    for place, length, piece in edits:
        start = place * len(text) // 1000
        text = text[:start] + piece + text[start + length :]
    assert_read_or_refused(text)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["content", "refer", "item"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([name for name in SAMPLES if ".json" in name and name != "chatlab.json"]), st.data())
def test_a_record_with_values_of_any_type_is_read_or_refused(name, data):
    records = [json.loads(line.rstrip(",")) for line in sample(name).splitlines() if line.startswith("{")]
    record = data.draw(st.sampled_from(records))
    keys = st.sampled_from([*record, "quote", "mentions", "recalls", "contents"])
    assert_read_or_refused(json.dumps(record | data.draw(st.dictionaries(keys, JSON, max_size=3))))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(0, 999), st.binary(max_size=20))
def test_stray_bytes_are_read_or_refused(place, noise):
    data = zipped({"聊天记录.txt": sample("wechat-forward.txt")})
    start = place * len(data) // 1000
    assert_read_or_refused(data[:start] + noise + data[start + len(noise) :])
    assert_read_or_refused(noise)


@pytest.mark.parametrize("name", SAMPLES)
def test_pasted_text_reads_like_the_file_and_looks_like_a_chat(name):
    assert list(read_text(sample(name), now=NOW, zone=ZONE)) == read(sample(name))[1]
    assert looks_like_chat(sample(name))
