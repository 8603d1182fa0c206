import pytest
from fastapi.testclient import TestClient

from bot import groups
from bot.commands.edits import Actor, edit
from bot.minutes import release
from bot.service import server
from rules.ledger import Action, Key, Kind
from tests.support import ON_BOTH, make_group, say, wake


@pytest.fixture
def previewed(app, webhook):
    def start(**review):
        review["destinations"] = [webhook.destination("reviewer")]
        group = make_group(app, destinations=[webhook.destination()], review=review)
        say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户")
        say(app, "2026-06-01 09:10", "林晓", "我周四把演示环境搭好")
        wake(app, "2026-06-01 18:00")
        with app.db.read() as session:
            (held,) = release.held(session, group)
        assert f"发布 {held.number}" in webhook.posts["reviewer"][0]
        assert "k1" not in webhook.posts
        return group, held.number

    return start


@ON_BOTH
def test_approval_releases_the_post_once_with_the_corrections_made_meanwhile(app, webhook, previewed):
    group, number = previewed()
    wake(app, "2026-06-01 20:00")
    edit(app, group, Actor.administrator("admin"), Key(Kind.TODO, 2), Action.WITHDRAWN)
    assert [release.approve(app, group, number), release.approve(app, group, number)] == [True, False]
    wake(app)

    (post,) = webhook.posts["k1"]
    assert "报价单" in post
    assert "演示环境" not in post
    assert "预览" not in post


def test_a_post_is_released_after_its_delay(app, webhook, previewed):
    previewed(release_after_minutes=30)
    wake(app, "2026-06-01 18:29")
    assert "k1" not in webhook.posts
    wake(app, "2026-06-01 18:30")
    assert len(webhook.posts["k1"]) == 1


def test_a_discarded_post_never_goes_out(app, webhook, previewed):
    group, number = previewed(release_after_minutes=30)
    assert release.discard(app, group, number)
    wake(app, "2026-06-01 19:00")
    assert "k1" not in webhook.posts


def test_without_approval_nothing_goes_out_and_no_other_group_can_approve(app, webhook, previewed):
    _, number = previewed()
    make_group(app, "other")
    assert not release.approve(app, groups.load(app, "other"), number)
    wake(app, "2026-06-20 08:00")
    assert not any("纪要" in post for post in webhook.posts["k1"])


def test_with_a_public_address_the_post_links_to_a_page_of_its_sources(make_app, webhook):
    app = make_app(GUANJIA_PUBLIC_URL="http://127.0.0.1:9")
    make_group(app, destinations=[webhook.destination()])
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户")
    wake(app, "2026-06-01 18:00")

    path = webhook.posts["k1"][0].rpartition("查看每条的原话：http://127.0.0.1:9")[2]
    assert "周五前把报价单发给客户" in TestClient(server.create(app)).get(path).text
