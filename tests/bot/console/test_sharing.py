import re
from datetime import datetime

import pytest

from bot import groups
from bot.console import sharing
from bot.delivery.markup import defuse
from bot.minutes.view import Period
from rules.messages import Quote
from tests.bot.console.support import GROUP, MONDAY, read_today, talk, words
from tests.support import ON_BOTH, make_group, say

PUBLIC = "https://minutes.example"


def share(app, digest=None, period=None):
    group = digest.minutes.group if digest else groups.load(app, "g")
    with app.db.write() as session:
        address = sharing.link(app, session, group, period or digest.minutes.period)
    return address and address.removeprefix(PUBLIC)


@ON_BOTH
def test_a_link_shows_its_periods_minutes_and_only_the_cited_messages(app, stranger):
    address = share(app, talk(app))
    say(app, "2026-06-01 15:00", "周岚", "@马骁 明天把合同寄出去")
    read_today(app)
    response = stranger.get(address)
    page = words(response)
    assert "华东销售群 · 6月1日 周一 纪要" in page
    assert "@马骁 周三前把报价单发给客户" in page
    assert "早上好" not in page
    assert "合同" not in page
    assert "<form" not in response.text
    assert not response.cookies
    assert defuse(PUBLIC + address) == PUBLIC + address


def test_a_link_opens_nothing_of_another_group(app, stranger):
    ours = share(app, talk(app))
    make_group(app, "other", name="董事会")
    say(app, "2026-06-01 11:30", "周岚", "@马骁 周五前把并购方案发给律师", group="other")
    theirs = share(app, read_today(app, "other"))
    assert "并购" in stranger.read(theirs)
    assert "并购" not in stranger.read(f"{ours}?group=other&m=7")
    for forged in (theirs[:19] + ours[19:], ours[:-1] + ("a" if ours[-1] != "a" else "b"), ours[:-1], ours + "/other"):
        response = stranger.get(forged)
        assert (response.status_code, "链接已经失效" in words(response)) == (404, True)


def test_a_link_expires(app, stranger, clock):
    address = share(app, talk(app))
    clock.advance(days=6, hours=23)
    assert "6月8日 12:00 前有效" in stranger.read(address)
    clock.advance(hours=2)
    assert stranger.get(address).status_code == 404


def test_revoking_ends_one_groups_links_for_good(app, admin, stranger):
    digest = talk(app)
    old, others = share(app, digest), share(app, talk(app, "other"))
    admin.submit(f"{GROUP}/settings/revoke")
    new = share(app, digest)
    assert [stranger.get(address).status_code for address in (old, others, new)] == [404, 200, 200]


def test_private_numbers_and_quotes_stay_off_the_page(app, stranger):
    make_group(app, mask_phones=True)
    text = "@马骁 周三前把货款打到卡号6222020200112233445，再联系13812345678"
    say(app, "2026-06-01 09:00", "周岚", text, quote=Quote("上个月的底价", "林晓"))
    say(app, "2026-06-01 09:01", "马骁", "收到")
    page = stranger.get(share(app, read_today(app))).text
    assert "138****5678" in page
    assert not re.search("6222020200112233445|13812345678|底价", page)


def test_a_recalled_message_leaves_the_page(app, stranger):
    talk(app)
    say(app, "2026-06-01 13:00", "周岚", "@马骁 明天把合同寄出去", id="oops")
    address = share(app, read_today(app))
    assert "合同" in stranger.read(address)
    say(app, "2026-06-01 13:01", "周岚", "", recalls="oops")
    assert "合同" not in stranger.read(address)


def test_a_message_that_came_late_is_shown_as_in_the_post(app, stranger):
    asked = talk(app).minutes.messages[-1]
    period = Period(datetime(2026, 6, 1, 11, 30), datetime(2026, 6, 1, 12), {asked.seq: asked.time})
    assert "的 1 条群聊记录" in stranger.read(share(app, period=period))


def test_the_minutes_page_makes_a_link(app, admin, stranger):
    talk(app)
    address = re.search(rf"{PUBLIC}(/s/\w+)", admin.submit(f"{MONDAY}/share").text)[1]
    assert "报价单" in stranger.read(address)


@pytest.mark.parametrize("environment", [{}])
def test_there_is_no_link_without_a_public_address(app, admin):
    assert share(app, talk(app)) is None
    assert "分享链接" not in admin.read(MONDAY)
