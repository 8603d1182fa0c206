import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prompts.replies import MAX_CHARS, UnusableReply, read_json

VALUE = {"changes": [{"text": "报价{12}万", "msgs": [1, 22]}, {"text": '说"好]"', "msgs": [3]}], "topics": [{"a": "b"}]}
TEXT = json.dumps(VALUE, ensure_ascii=False)


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"```json\n{TEXT}\n```",
        f'<think>也许是 {{"changes": []}}</think>\n{TEXT}',
        f"思考过程</think>{TEXT}",
        f"好的，结果{{见下}}：\n{TEXT}\n如有问题{{请告知}}。",
        TEXT.replace("}]", "},]"),
    ],
)
def test_the_object_is_found_whatever_surrounds_it(reply):
    assert read_json(reply) == (VALUE, False)


@pytest.mark.parametrize("text", ['按"旧价"报', '按"旧价"', '"旧价"不变', '用"甲"还是"乙"，再定'])
def test_a_bare_quote_stays_inside_its_string(text):
    reply = f'{{"changes": [{{"text": "{text}", "msgs": [1]}}, {{"text": "下一条"}}]}}'
    assert read_json(reply) == ({"changes": [{"text": text, "msgs": [1]}, {"text": "下一条"}]}, False)


def test_a_reply_cut_anywhere_keeps_exactly_its_complete_items():
    ends = [TEXT.index(json.dumps(entry, ensure_ascii=False)[-4:]) + 4 for entry in VALUE["changes"]]
    for length in range(ends[0], len(TEXT)):
        value, lost = read_json(TEXT[:length])
        assert lost
        assert value["changes"] == VALUE["changes"][: sum(end <= length for end in ends)]
        assert value.get("topics", VALUE["topics"]) == VALUE["topics"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "no JSON"),
        ("抱歉，我无法回答。", "no JSON"),
        ('<think>先写 {"changes": []}', "still thinking"),
        ('{"changes": [{"text": "报', "cut off"),
        ('{"a":' * 20 + "1" + "}" * 20, "nested"),
        ('{"a":' + "[" * 100_000, "nested"),
        ("x" * (MAX_CHARS + 1), "longer"),
        ('{"a": "' + '字"' * 30_000 + '"}', "broken JSON of more"),
    ],
    ids=range(8),
)
def test_an_unusable_reply_is_refused_with_its_cause(reply, cause):
    with pytest.raises(UnusableReply, match=cause):
        read_json(reply)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text('{}[]",:\\ a1字\n'))
def test_any_text_gives_an_object_or_a_refusal(text):
    with suppress(UnusableReply):
        assert isinstance(read_json('{"a":' + text).value, dict)
