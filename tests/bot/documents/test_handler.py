import json
from dataclasses import replace

import pytest

from bot.answers import pipeline
from bot.answers.request import PrivateRequest
from bot.delivery.senders import DeliveryError
from bot.documents import handler, shelf
from bot.runs import Run
from bot.service.features import Feature
from tests.bot.documents.support import CONTRACTS, HANDBOOK
from tests.support import guanjia, make_group

LEASE, PURCHASE, EXPENSES = (
    CONTRACTS / "房屋租赁合同.txt",
    CONTRACTS / "办公设备采购合同.docx",
    HANDBOOK / "报销制度.md",
)


@pytest.fixture(autouse=True)
def platform(monkeypatch):
    """A platform whose attachments carry their own bytes."""

    def download(app, attachment, limit):
        if attachment["data"] is None:
            raise DeliveryError("HTTP 404")
        return attachment["name"], attachment["data"][: limit + 1]

    monkeypatch.setattr("bot.channels.files.features", lambda: [Feature(downloads={"fake": download})])


def sent(path):
    return {"name": path.name, "data": path.read_bytes()}


@pytest.fixture
def group(app):
    return make_group(app)


@pytest.fixture
def tell(app, group):
    def tell(text, attachment=None, asker="马骁"):
        request = replace(pipeline.request_from(app, group, asker, text), platform="fake", attachment=attachment)
        app.clock.advance(minutes=1)
        return handler.handle(Run(app, group, "answer"), request)

    return tell


def test_a_file_is_stored_and_listed(tell):
    assert "还没有收录文档" in tell("有哪些文档").post.text
    assert tell("", sent(EXPENSES)).post.text == "已收录《报销制度.md》。可以@我问里面的内容。"
    assert tell("群里都有哪些文档？").post.text == "已收录1份文档\n· 报销制度.md（6月1日收录）"


def test_a_question_that_comes_with_a_file_is_answered_from_it(tell):
    reply = tell("请客户吃饭人均最多多少", sent(EXPENSES))
    assert ("260元" in reply.post.text, reply.sources) == (True, ["报销制度.md"])


def test_another_member_cannot_replace_a_file_but_can_have_it_reviewed(tell):
    tell("", sent(LEASE))
    changed = {"name": LEASE.name, "data": LEASE.read_bytes().replace(b"918000", b"981000")}
    assert "只有管理员或当初上传的人能替换" in tell("", changed, "林晓").post.text
    assert "大小写不一致" in tell("帮我看下这份合同", changed, "林晓").post.text
    assert "大小写不一致" not in tell("帮我看下这份合同").post.text


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("帮我看下这份合同", LEASE.name),
        ("合同要点", LEASE.name),
        ("麻烦审一下采购合同", PURCHASE.name),
        ("看看和砚川的合同有没有问题", PURCHASE.name),
    ],
)
def test_with_no_file_the_named_or_newest_contract_is_reviewed(tell, text, name):
    for path in (PURCHASE, LEASE, EXPENSES):
        tell("", sent(path))
    assert tell(text).post.title == f"《{name}》合同要点"


@pytest.mark.parametrize(
    "text", ["合同签了吗", "看下合同进展", "帮我看下别家的合同", "合同模板在哪", "投标要准备哪些文件"]
)
def test_other_talk_of_contracts_and_files_is_left_to_the_other_routes(tell, text):
    tell("", sent(LEASE))
    assert tell(text) is None


def test_with_no_contract_it_says_how_to_give_one(tell):
    assert tell("帮我看下这份合同").status == "not_found"


@pytest.mark.parametrize(("data", "cause"), [(None, "没有下载成功"), (b"%PDF-1.4 broken", "已损坏")])
def test_a_file_that_fails_gets_its_cause(tell, data, cause):
    reply = tell("", {"name": "a.pdf", "data": data})
    assert (reply.status, cause in reply.post.text) == ("failed", True)


def test_a_file_sent_privately_is_reviewed_and_not_stored(app, group):
    post = handler.answer_private(app, PrivateRequest("1", "fake", "ma.xiao", "", [], sent(LEASE)))
    assert "没有找到这些条款：争议解决" in post.text
    assert shelf.listed(app, group) == []


def test_the_command_line_stores_what_it_can_and_names_what_it_cannot(database_url, tmp_path):
    added = guanjia("docs", "add", tmp_path / "missing.md", EXPENSES, "--group", "new")
    assert (added.returncode, "missing.md" in added.stderr, "Added 报销制度.md" in added.stdout) == (1, True, True)
    assert guanjia("docs", "add", LEASE, "--shared").returncode == 0
    assert guanjia("docs", "remove", EXPENSES.name, "--group", "new").returncode == 0
    listed = json.loads(guanjia("docs", "list", "--group", "new", "--json").stdout)
    assert [(row["name"], row["shared"]) for row in listed] == [(LEASE.name, True)]
