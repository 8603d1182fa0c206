import json

import pytest

from bot.channels.feishu.content import text_of
from bot.channels.feishu.wire import Said

NAMES = {"@_user_1": "周岚", "@_user_10": "马骁", "@_user_2": "@_user_1"}
RICH = {
    "title": "周会安排",
    "content": [
        [{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": "0点前发"}, {"tag": "img", "image_key": "k"}],
        [{"tag": "text", "text": "周三", "style": ["lineThrough"]}, {"tag": "text", "text": "周四评审"}],
        [{"tag": "a", "text": "方案", "href": "https://example.com/a"}, {"tag": "text", "text": "v2"}],
        [{"tag": "at", "user_id": "all"}, {"tag": "code_block", "text": "make test"}, {"tag": "hr"}],
    ],
}


@pytest.mark.parametrize(
    ("kind", "content", "expected"),
    [
        ("text", {"text": "@_user_10 和@_user_1看下"}, "@马骁 和@周岚 看下"),
        ("text", {"text": "@_user_2 在吗 @_user_7"}, "@@_user_1 在吗 @_user_7"),
        ("text", {"text": "见[方案](https://example.com/a)，[赞]"}, "见方案 https://example.com/a ，[赞]"),
        ("text", {"text": "[a@example.com](mailto:a@example.com)"}, "a@example.com"),
        ("text", {"text": "好\0的\ud83d\n第二行"}, "好的\n第二行"),
        ("post", RICH, "周会安排\n@周岚 0点前发[图片]\n周四评审\n方案 https://example.com/a v2\n@所有人 make test"),
        ("file", {"file_key": "k", "file_name": "报价单.xlsx"}, "[文件] 报价单.xlsx"),
        ("image", {"image_key": "k"}, "[图片]"),
        ("merge_forward", {"content": "Merged and Forwarded Message"}, "[聊天记录]"),
        ("calendar", {"summary": "评审会"}, "[日程] 评审会"),
        ("interactive", {"title": "审批通过"}, "[卡片] 审批通过"),
        ("text", "", ""),
        ("file", "This message was recalled", ""),
    ],
)
def test_each_kind_of_message_reads_as_a_member_would_see_it(kind, content, expected):
    raw = content if isinstance(content, str) else json.dumps(content)
    fields = {"message_id": "om_1", "chat_id": "oc_1", "sender": {}, "create_time": "1"}

    assert text_of(Said.model_validate(fields | {"message_type": kind, "content": raw}), NAMES) == expected
