import html
import re
from datetime import datetime
from urllib.parse import unquote

import pytest

from bot import groups, health
from bot.console.charts import figures
from bot.console.excerpts import excerpt
from bot.console.render import group_url
from bot.service.worker import Worker
from tests.bot.console.support import GROUP, MONDAY, Client, serving, source_links, talk, words
from tests.fakes.model import FakeModel
from tests.support import ON_BOTH, make_group, say, wake


def crawl(admin, start):
    """Follow every link within the group once, and return the addresses."""
    seen, pending = set(), [start]
    while pending:
        address = pending.pop()
        response = admin.get(address, follow_redirects=True)
        assert response.status_code == 200, address
        found = (
            re.findall(r'href="(/console/[^"#]*)', response.text) if "html" in response.headers["content-type"] else []
        )
        fresh = {html.unescape(link) for link in found} - seen
        seen |= fresh
        pending += fresh
    return seen


@ON_BOTH
@pytest.mark.parametrize("group_id", ["..", '销售 群?#%2F&<b>"\\'])
def test_every_link_works_whatever_the_groups_id(app, admin, group_id):
    talk(app, group_id)
    assert {group_url(group_id, "items", "todo", 1), group_url(group_id, "charts")} <= crawl(admin, "/console/")


def test_a_group_with_nothing_in_it_has_every_page(app, admin):
    make_group(app, members=[])
    assert f"{GROUP}/settings" in crawl(admin, GROUP)
    assert "6月1日没有群聊记录" in admin.read(GROUP)


@ON_BOTH
def test_an_odd_address_gets_a_chinese_error_page(app, admin):
    talk(app)
    huge = "9" * 30
    missing = [
        *(f"minutes/{day}" for day in ("2026-02-30", "0001-01-01", "9999-12-31", "2026-06-02", "今天", "0", huge)),
        *(f"items/{key}" for key in ("todo/0", "todo/99", "todo/-1", f"todo/{huge}", "thing/1", "todo/%00")),
        *("minutes/2026-06-01/download/exe", "todos/download/md", "runs/%00", "runs/" + "a" * 16, "runs?page=2"),
        *(f"chat/{huge}", "chat/999", "sources", "sources?m=999999999999999", "settings/members/999", "x/y/z"),
    ]
    wrong = ["runs?page=0", "runs?page=x", f"runs?page={huge}", f"sources?m={huge}", "sources?m=1,,2", "minutes?day=x"]
    wrong += ["todos?by=x", f"todos?owner={huge}", "charts?unit=x", "search?q=" + "长" * 300]
    elsewhere = ["@nobody/todos", "@%00/todos", "@%ff/todos", "@/todos", "paste/x", "static/..%2frender.py", "static/x"]
    expected = {f"{GROUP}/{tail}": 404 for tail in missing} | {f"{GROUP}/{tail}": 400 for tail in wrong}
    for address, status in (expected | {f"/console/{tail}": 404 for tail in elsewhere}).items():
        response = admin.get(address, follow_redirects=True)
        assert (response.status_code, "回首页" in words(response)) == (status, True), address
    for tail in ("search?q=%00", "search?q=%27%22(*%5C", "todos?department=%00", "minutes/2000-01-01", "todos?done=x"):
        assert admin.get(f"{GROUP}/{tail}").status_code == 200, tail


def test_the_copied_text_is_the_post_and_each_line_opens_its_sources(app, admin):
    post = talk(app).post
    response = admin.get(GROUP, follow_redirects=True)
    assert html.unescape(re.search(r'data-copy="([^"]*)"', response.text)[1]) == post.text
    links = source_links(response)
    assert len(links) == sum(bool(line.evidence) for section in post.sections for line in section.lines)
    sources = admin.get(next(link for link in links if link.endswith("kind=todo&number=1")))
    assert "早上好各位" in words(sources)
    assert sources.text.count('class="cited"') == 2


def test_an_excerpt_marks_a_gap_only_where_messages_are_left_out(app):
    group = make_group(app)
    seqs = [say(app, f"2026-06-01 09:{minute:02}", "周岚", f"第{minute}句") for minute in range(14)]
    with app.db.read() as session:
        said = excerpt(session, group, [seqs[0], seqs[5], seqs[11]])
    assert [message.seq for message in said] == seqs[:8] + seqs[9:]
    assert [message.text for message in said[1:] if message.after_gap] == ["第9句"]


def test_one_groups_pages_never_show_anothers_messages_or_runs(app, admin):
    secret = talk(app, "other")
    make_group(app)
    seq = secret.minutes.messages[1].seq
    for tail in (f"sources?m={seq}", f"chat/{seq}", f"runs/{secret.run.id}", "items/todo/1", "settings/members/1"):
        assert admin.get(f"{GROUP}/{tail}").status_code == 404, tail
    assert admin.submit(f"{GROUP}/runs/{secret.run.id}", verdict="wrong").status_code == 404
    assert "发给客户" not in admin.read(f"{GROUP}/search?q=报价单")


def test_looking_never_calls_the_model_and_the_button_does(app, make_app, admin):
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周三前把报价单发给客户")
    with FakeModel('{"changes": [], "topics": []}') as model:
        named = make_app(**model.env)
        with serving(named) as address, Client(base_url=address, cookies=admin.cookies) as client:
            crawl(client, GROUP)
            assert "有 1 条消息还没整理" in client.read(MONDAY)
            assert not model.requests
            for _ in range(2):
                assert "正在整理" in words(client.submit(f"{MONDAY}/read"))
            assert Worker(named).run_ready() == 1
            assert "整理" not in client.read(MONDAY)
            run = re.search(rf"{GROUP}/runs/\w+", client.get(f"{GROUP}/runs").text)[0]
            page = client.read(run)
    assert " ".join(model.prompts[0].split()) in page
    assert '{"changes": [], "topics": []}' in page
    assert "漏了一条待办" in words(admin.submit(run, verdict="wrong", comment="漏了一条待办"))


@pytest.mark.parametrize("tail", ["minutes/2026-06-01/download/md", "todos/download/csv", "todos/download/ics"])
def test_a_download_is_a_named_file(app, admin, tail):
    talk(app)
    response = admin.get(f"{GROUP}/{tail}")
    assert re.fullmatch(
        rf"attachment; .*华东销售群.*\.{tail.rpartition('/')[2]}", unquote(response.headers["content-disposition"])
    )
    assert "报价单" in response.text


def test_search_finds_items_and_messages_and_marks_the_words(app, admin):
    talk(app)
    response = admin.get(f"{GROUP}/search", params={"q": "报价单"})
    assert "周三前把<mark>报价单</mark>发给客户" in response.text
    assert f"{GROUP}/items/todo/1" in response.text
    assert "没有找到" in admin.read(f"{GROUP}/search?q=火星")


def test_an_answer_has_sources_and_later_gives_way_to_its_run(app, admin, clock):
    talk(app)
    response = admin.submit(f"{GROUP}/ask", q="报价单谁负责？")
    assert "马骁" in words(response)
    assert "周三前把报价单发给客户" in admin.read(source_links(response)[0])
    assert admin.submit(f"{GROUP}/ask", q=" ").status_code == 400
    clock.advance(hours=2)
    assert "admin问：报价单谁负责？" in admin.read(response.url.path)


def test_the_charts_count_what_happened_and_leave_out_what_was_rejected(app, admin, clock):
    talk(app)
    admin.submit(f"{GROUP}/todos", text="误加的")
    admin.submit(f"{GROUP}/items/todo/3", action="withdrawn")
    clock.set("2026-06-02 23:30")
    admin.submit(f"{GROUP}/items/todo/2", action="done")
    clock.set("2026-06-04 09:00")
    with app.db.read() as session:
        daily, weekly = (
            figures(session, groups.load(app, "g"), datetime(2026, 6, 4, 9), unit) for unit in ("day", "week")
        )
    assert {name: values[-4:] for name, values in daily.flow.series.items()} == {
        "新增": [2, 0, 0, 0],
        "完成": [0, 1, 0, 0],
    }
    assert (daily.open, daily.late_by_owner, daily.activity.series["消息"][-4]) == (1, [("马骁", 1)], 6)
    assert [values[-1] for values in weekly.flow.series.values()] == [2, 1]
    assert "马骁 1项" in admin.read(f"{GROUP}/charts")


def test_a_failed_post_is_shown_without_its_key_and_can_be_retried(app, admin, webhook):
    talk(app, destinations=[webhook.destination("top-secret")])
    webhook.failing["top-secret"] = 93000
    wake(app, "2026-06-01 18:00")
    health.note(app, "会话存档", "no route")
    response = admin.get("/console/health")
    assert re.search("93000.*报价单.*会话存档 no route.*没能发出", words(response))
    assert "top-secret" not in response.text
    webhook.failing.clear()
    retry = re.search(r"/console/health/retry/\d+", response.text)[0]
    assert [admin.submit(retry).status_code for _ in range(2)] == [200, 404]
    wake(app)
    assert len(webhook.posts["top-secret"]) == 1


@pytest.mark.parametrize(("verdict", "posts"), [("approved", 1), ("discarded", 0)])
def test_minutes_that_await_review_are_approved_or_discarded(app, admin, webhook, verdict, posts):
    talk(app, destinations=[webhook.destination()], review={"destinations": [webhook.destination("boss")]})
    make_group(app, "other")
    wake(app, "2026-06-01 18:00")
    button = re.search(rf"{GROUP}/held/\d+/{verdict}", admin.get(MONDAY).text)[0]
    assert admin.submit(button.replace("@g", "@other")).status_code == 404
    assert "待审核" not in words(admin.submit(button))
    wake(app)
    assert len(webhook.posts["k1"]) == posts
