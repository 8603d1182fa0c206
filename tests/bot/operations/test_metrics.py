import httpx
from prometheus_client.parser import text_string_to_metric_families

from bot import health
from bot.delivery.outbox import UNKNOWN_OUTCOME
from storage import jobs
from tests.bot.console.support import serving
from tests.bot.operations.support import lived_in, set_aside
from tests.support import ON_BOTH


def scrape(app, token="secret"):
    with serving(app) as address:
        return httpx.get(f"{address}/metrics", headers={"Authorization": f"Bearer {token}"})


def samples(response):
    return {
        (sample.name.removeprefix("guanjia_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def test_metrics_need_the_token_and_start_at_zero(make_app):
    assert scrape(make_app()).status_code == 401
    app = make_app(GUANJIA_API_TOKEN="secret")
    assert scrape(app, "wrong").status_code == 401
    found = samples(scrape(app))
    assert found["messages_total",] == found["jobs_set_aside", "sends"] == found["sends_unknown",] == 0


@ON_BOTH
def test_metrics_show_receiving_jobs_the_model_and_channels_and_name_no_group(make_app, model, webhook, clock):
    app = make_app(**model.env, GUANJIA_API_TOKEN="secret")
    lived_in(app, webhook, "east-sales")
    set_aside(app, "lost", {}, "east-sales", UNKNOWN_OUTCOME)
    set_aside(app, "refused", {}, "east-sales")
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob("due", "send", "sends"), clock())
        jobs.add(session, jobs.NewJob("later", "send", "sends", run_at=clock().replace(year=2027)), clock())
    health.note(app, "存档")
    health.note(app, "长连接", "连接中断")
    clock.advance(seconds=90)

    response = scrape(app)

    found = samples(response)
    expected = {
        ("messages_total",): 7,
        ("jobs_due", "sends"): 1,
        ("oldest_due_job_seconds", "sends"): 90,
        ("jobs_set_aside", "stuck"): 2,
        ("sends_unknown",): 1,
        ("jobs_total", "minutes", "done"): 1,
        ("runs_total", "minutes", "model"): 1,
        ("model_calls_total", "ok"): len(model.requests),
        ("channel_up", "存档"): 1,
        ("channel_up", "长连接"): 0,
    }
    assert {key: found.get(key) for key in expected} == expected
    assert found["model_tokens_total", "prompt"] > found["model_tokens_total", "completion"] > 0
    assert "east-sales" not in response.text
    assert "华东" not in response.text
