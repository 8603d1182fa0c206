"""The main paths in headless Chromium. A script error, a policy violation or a request to another host fails any."""

import os
import re
import shutil
import subprocess
import sys
import threading
from datetime import date
from pathlib import Path

import pytest

from bot.console import sharing
from bot.service.worker import Worker
from tests.bot.console.support import GROUP, MONDAY, PASSWORD, PASTED, read_today, talk
from tests.support import make_group, say

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
PLAIN_HOST = "console.test"
"""The test's own server under a name, which unlike 127.0.0.1 is no secure context."""
HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script></textarea>{{7*7}}'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        arguments = [f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield driver.chromium.launch(
            executable_path=path, chromium_sandbox=not root, args=[*arguments, "--no-proxy-server"]
        )


@pytest.fixture
def page(browser):
    faults = []
    context = browser.new_context(viewport=DESKTOP, locale="zh-CN")
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on(
        "request",
        lambda request: re.match(rf"data:|http://(127.0.0.1|{PLAIN_HOST}):", request.url) or faults.append(request.url),
    )
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def working(app):
    stopping, worker = threading.Event(), Worker(app)

    def work():
        while not stopping.wait(0.2):
            worker.run_ready()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stopping.set()
    thread.join()


def sign_in(page, address, password=PASSWORD):
    """By keyboard alone."""
    page.goto(address)
    page.wait_for_selector("[name=name]:focus")
    page.keyboard.type("admin")
    page.keyboard.press("Tab")
    page.keyboard.type(password)
    page.keyboard.press("Enter")
    page.wait_for_selector(".top")
    page.wait_for_load_state()


def highlighted(page, within, first):
    page.locator(f"{within} .cited", has_text=first).wait_for()
    return page.locator(f"{within} .cited .bubble").all_inner_texts()


def test_a_paste_becomes_minutes_with_sources_and_can_be_kept(site, working, page):
    sign_in(page, f"{site}/console/paste")
    page.get_by_label("聊天记录").fill(PASTED)
    page.get_by_role("button", name="生成纪要").click()
    page.get_by_role("link", name="把报价单发给客户").click()
    assert highlighted(page, "[data-pane]", "报价单") == ["@马骁 周五前把报价单发给客户", "收到"]
    page.get_by_label("新群的名称").fill("报价群")
    page.get_by_role("button", name="存入群").click()
    page.get_by_role("link", name="打开这个群").click()
    page.wait_for_url("**/minutes/2026-05-28")
    assert "把报价单发给客户" in page.inner_text(".post")


def test_a_dropped_file_is_read(site, working, page):
    sign_in(page, f"{site}/console/paste")
    files = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'chat.txt')); return data }", PASTED
    )
    page.dispatch_event("textarea", "drop", {"dataTransfer": files})
    assert "把报价单发给客户" in page.inner_text(".post")


@pytest.mark.parametrize(("host", "secure"), [("127.0.0.1", True), (PLAIN_HOST, False)])
def test_one_click_copies_the_post_also_on_plain_http(app, site, page, host, secure):
    post = talk(app).post
    address = site.replace("127.0.0.1", host)
    sign_in(page, address + MONDAY)
    assert page.evaluate("isSecureContext") is secure
    page.get_by_role("button", name="复制文字").click()
    page.get_by_role("button", name="已复制").wait_for()
    page.goto(f"{address}/console/paste")
    page.get_by_label("聊天记录").press("ControlOrMeta+v")
    assert page.get_by_label("聊天记录").input_value() == post.text


def test_on_a_phone_sources_open_in_a_sheet_by_keyboard(app, site, page):
    talk(app)
    page.set_viewport_size(PHONE)
    sign_in(page, site + MONDAY)
    page.get_by_role("link", name="案例集").press("Enter")
    assert highlighted(page, "dialog[open]", "案例集") == ["@林晓 周五前整理一份案例集", "好的"]
    page.keyboard.press("Escape")
    assert page.locator("dialog").is_hidden()
    assert "案例集" in page.locator(":focus").inner_text()


def test_a_todo_is_reassigned_and_finished_from_the_board(app, site, page):
    talk(app)
    sign_in(page, f"{site}{GROUP}/todos")
    page.get_by_role("link", name="报价单").click()
    page.get_by_role("combobox", name="负责人").select_option(label="林晓（售前）")
    page.get_by_role("button", name="保存修改").click()
    page.get_by_text("已保存").wait_for()
    assert page.locator(".timeline > li > p > b").all_inner_texts()[-2:] == ["补充", "换人"]
    page.goto(f"{site}{GROUP}/todos")
    page.get_by_role("button", name="完成 #1").click()
    page.get_by_text("已保存").wait_for()
    assert re.search(r"报价单[\s\S]*林晓", page.get_by_role("region", name="已完成").inner_text())
    page.get_by_text("下载", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    assert Path(download.value.path()).read_bytes().startswith(b"PK")


def test_html_stays_text_on_every_page_and_nothing_overflows_a_phone(app, site, page):
    make_group(app, name=HOSTILE, glossary=[HOSTILE], members=[{"name": HOSTILE, "department": HOSTILE}])
    seq = say(app, "2026-06-01 09:00", HOSTILE, f"我周三前把报价单发给客户，{HOSTILE} {'x' * 200}")
    digest = read_today(app)
    with app.db.write() as session:
        shared = sharing.link(app, session, digest.minutes.group, digest.minutes.period).partition("example")[2]
    page.set_viewport_size(PHONE)
    sign_in(page, f"{site}{GROUP}/todos")
    page.get_by_text("添加待办").click()
    page.get_by_label("要做什么").fill(HOSTILE)
    page.get_by_role("button", name="添加", exact=True).click()
    page.get_by_text("已添加").wait_for()
    tails = ["minutes", "todos?by=owner", "items/todo/1", "questions", "search?q=报价单 <img", "charts", "runs"]
    tails += [f"runs/{digest.run.id}", f"sources?m={seq}", f"chat/{seq}", "settings", "settings/members/1"]
    unlabelled = "[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]"
    unlabelled += ".filter(field => !field.labels.length && !field.ariaLabel).length"
    for address in ["/console/", shared, *(f"{GROUP}/{tail}" for tail in tails)]:
        assert page.goto(site + address).status == 200
        assert HOSTILE in page.text_content("body"), address
        assert page.locator("img[src=x], body script").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
        assert page.evaluate(unlabelled) == 0, address


def test_a_shared_link_opens_its_sources_and_no_other_group(app, site, page):
    links = []
    for digest in (talk(app), talk(app, "other", name="董事会")):
        with app.db.write() as session:
            links.append(sharing.link(app, session, digest.minutes.group, digest.minutes.period).rpartition("/")[2])
    page.goto(f"{site}/s/{links[0]}")
    page.locator("summary", has_text="#1").click()
    assert highlighted(page, "details[open]", "报价单") == ["@马骁 周三前把报价单发给客户", "收到"]
    for address in (f"/s/{links[1][:16]}{links[0][16:]}", f"/console/@other/minutes?token={links[0]}"):
        page.goto(site + address)
        assert not re.search("董事会|报价单", page.content())


def test_the_demo_serves_recent_minutes_and_leaves_nothing_behind(page, tmp_path):
    command = [sys.executable, "-c", "from bot.demo.web import serve_demo; serve_demo('127.0.0.1', 0)"]
    with subprocess.Popen(
        command, env=os.environ | {"TMPDIR": str(tmp_path)}, stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            address, _, password = (demo.stdout.readline().split()[-1] for _ in range(3))
            sign_in(page, address, password)
            assert "咖啡机" in page.inner_text(".post")
            assert abs(date.today() - date.fromisoformat(page.url[-10:])).days <= 8
            page.get_by_role("link", name="粘贴记录").click()
            page.get_by_role("button", name="用示例试试").click()
            assert "条群聊记录" in page.inner_text(".post")
            assert list(tmp_path.rglob("*.db"))
        finally:
            demo.terminate()
    assert not list(tmp_path.rglob("*.db"))
