"""Private messages and previews, which belong to no group, are under the service's limits too."""

from bot.contracts.review import review_unstored
from bot.delivery import alerts
from bot.documents.readers import read
from bot.guards.slots import Priority, slot
from bot.private import pastes
from tests.bot.minutes.test_reader import minutes, two_tasks
from tests.support import ON_BOTH, make_group

PASTE = "周岚：@马骁 下周一前把发票开了\n马骁：好\n林晓：收到"


@ON_BOTH
def test_pastes_and_files_share_one_daily_budget_that_no_group_feels(make_app, model):
    app = make_app(**model.env, GUANJIA_DAILY_TOKENS=100)
    assert "规则模式" not in pastes.minutes(app, PASTE).text
    assert "规则模式" in pastes.minutes(app, PASTE).text
    contract = read("甲方：甲公司\n乙方：乙公司\n合同总价为人民币1万元。".encode())
    assert review_unstored(app.settings, app.model_settings, "合同", contract, app).mode == "rules"
    assert len(model.requests) == 1
    assert [alert.text[:8] for alert in alerts.recent(app)] == ["私聊和控制台预览"]

    make_group(app)
    two_tasks(app)
    assert minutes(app).json["mode"] == "model"
    app.clock.advance(days=1)
    assert "规则模式" not in pastes.minutes(app, PASTE).text


def test_a_paste_waits_for_the_services_slots(make_app, model):
    app = make_app(**model.env, GUANJIA_MODEL_CALLS=2, GUANJIA_ANSWER_TIMEOUT=0.3)
    with slot(app, Priority.WAITED_FOR, 0), slot(app, Priority.WAITED_FOR, 0):
        assert "规则模式" in pastes.minutes(app, PASTE).text
    assert model.requests == []
