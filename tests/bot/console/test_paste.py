import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot import groups
from bot.console import paste_reader, pastes
from bot.service.jobs import DIGESTS
from bot.service.worker import Worker
from storage import shared
from tests.bot.console.support import PASTED, Client, serving, source_links, words
from tests.fakes.model import FakeModel
from tests.support import DATA, ON_BOTH, eventually, make_group, wake

PASTE = "/console/paste"


def paste(app, admin, **form):
    address = admin.submit(PASTE, **form).url.path
    Worker(app).run_ready()
    return address


def then(app, admin, address, action, **fields):
    admin.submit(f"{address}/{action}", **fields)
    Worker(app).run_ready()
    return admin.read(address)


def kept_values(app):
    with app.db.read() as session:
        return shared.under(session, "paste:")


@ON_BOTH
def test_one_process_takes_a_paste_another_reads_it_and_no_group_is_made(app, admin, make_app):
    waiting = admin.submit(PASTE, text=PASTED)
    assert "排队中" in words(waiting)
    other = make_app()
    Worker(other).run_ready()
    with serving(other) as address, Client(base_url=address, cookies=admin.cookies) as client:
        result = client.get(waiting.url.path)
    assert "#1 把报价单发给客户 新增 负责人：马骁；期限：周五前（5月29日）" in words(result)
    assert "@马骁 周五前把报价单发给客户" in admin.read(source_links(result)[0])
    assert "报价单" in admin.get(f"{waiting.url.path}/download/md").text
    assert groups.every(app) == []


def test_a_paste_is_erased_after_an_hour_or_on_request(app, admin, clock):
    first, second = paste(app, admin, text=PASTED), paste(app, admin, text=PASTED)
    admin.submit(f"{first}/forget")
    assert [admin.get(address).status_code for address in (first, second)] == [404, 200]
    clock.advance(minutes=61)
    assert "只保留一小时" in words(admin.get(second))
    wake(app)
    assert kept_values(app) == {}


def test_a_paste_deleted_while_it_is_read_does_not_come_back(app, admin):
    paste_id = admin.submit(PASTE, text=PASTED).url.path.rpartition("/")[2]
    with app.db.read() as session:
        state = pastes.find(app, session, paste_id)
    pastes.forget(app, paste_id)
    pastes.report(app, state)
    Worker(app).run_ready()
    assert kept_values(app) == {}


def test_an_assumed_year_is_stated_and_can_be_changed(app, admin):
    address = paste(app, admin, text=PASTED.replace("2026-05-28", "5月28日"))
    assert "记录里没有年份，按从2026年5月28日开始算" in admin.read(address)
    assert "5月28日 周三" in then(app, admin, address, "dates", year="2025")
    assert admin.submit(f"{address}/dates", year="25").status_code == 400


def test_a_missing_date_can_be_given_and_holds_when_the_chat_is_kept(app, admin):
    address = paste(app, admin, text="周岚：@马骁 明天把报价单发给客户\n马骁：收到\n周岚：辛苦")
    assert 'name="day"' in admin.get(address).text
    assert "明天（5月21日）" in then(app, admin, address, "dates", day="2026-05-20")
    then(app, admin, address, "keep", name="报价群")
    (group,) = groups.every(app)
    assert group.name == "报价群"
    assert "明天（5月21日）" in admin.read(f"/console/@{group.id}/minutes/2026-05-20")


def test_unreadable_lines_are_named_and_the_rest_is_read(app, admin):
    page = admin.read(paste(app, admin, text=PASTED + "\n林晓 2026-05-38 09:20:00\n好\n"))
    assert "第7行" in page
    assert "把报价单发给客户" in page


def test_text_that_is_no_chat_comes_back_with_the_reason(app, admin):
    page = admin.read(paste(app, admin, text="这只是一段普通的文字"))
    assert "没认出这是聊天记录" in page
    assert "这只是一段普通的文字" in page
    assert "请先粘贴" in words(admin.submit(PASTE, text=" \n"))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (PASTED.replace("\n", "\r\n").encode("utf-16"), "把报价单发给客户"),
        ((DATA / "exports" / "memotrace-new.csv").read_bytes(), "条群聊记录"),
        (b"%PDF-1.7", "读不了这种文件"),
        (b"", "内容是空的"),
    ],
    ids=["utf-16", "csv", "pdf", "empty"],
)
def test_a_file_is_read_by_its_content(app, admin, data, expected):
    assert expected in admin.read(paste(app, admin, files={"file": ("聊天.txt", data)}))


@ON_BOTH
def test_keeping_a_chat_twice_adds_it_once(app, admin):
    make_group(app)
    assert "新增 2 条消息。" in then(app, admin, paste(app, admin, text=PASTED), "keep", group="g")
    assert "新增 0 条消息，另有 2 条" in then(app, admin, paste(app, admin, text=PASTED), "keep", group="g")
    assert admin.read("/console/@g/todos").count("把报价单发给客户") == 1


def test_a_second_click_on_keep_makes_no_second_group(app, admin):
    address = paste(app, admin, sample="1")
    for _ in range(2):
        admin.submit(f"{address}/keep", name="新店")
    assert len(groups.every(app)) == 1


def test_a_long_chat_is_previewed_by_its_end_and_kept_whole(app, admin, monkeypatch):
    monkeypatch.setattr(paste_reader, "MAX_MESSAGES", 2)
    address = paste(app, admin, text=PASTED + "\n林晓 2026-05-27 08:00:00\n@马骁 今天把合同寄出去\n")
    page = admin.read(address)
    assert "一共 3 条消息，这份纪要只整理了最近的 2 条" in page
    assert "合同" not in page.replace("合同要点", "")  # that is a tab
    assert "新增 3 条" in then(app, admin, address, "keep", name="群")


def test_progress_counts_messages_while_the_model_reads(admin, make_app):
    address = admin.submit(PASTE, text=PASTED).url.path
    with ThreadPoolExecutor() as pool, FakeModel('{"changes": [], "topics": []}', delay=60) as model:
        worker = Worker(make_app(**model.env))
        running = pool.submit(worker.run, worker.claim(DIGESTS))
        eventually(lambda: re.search("共 2 条消息，已整理 0 条", admin.read(address)) and model.requests)
        model.stopping.set()
        running.result()
    assert "2 条群聊记录" in admin.read(address)
