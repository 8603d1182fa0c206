import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.model import Failure, ModelClient, ModelError, ModelSettings, client
from tests.fakes.model import FAILURES, HANG, KEEP_ALIVE, KEY, FakeModel, Reply, count_tokens, error
from tests.fakes.server import Response

SYSTEM = "只输出 JSON。"
CASES = [(kind, provider) for kind, providers in FAILURES.items() for provider in providers]


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0.001, 0.001))
    for name in ("GUANJIA_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


def connect(fake, **settings):
    given = {"model": "m", "openai_base_url": f"{fake.url}/v1", "openai_api_key": KEY} | settings
    return ModelClient(ModelSettings(**given))


def failure(model, user="早", **options):
    with pytest.raises(ModelError) as caught:
        model.complete(SYSTEM, user, **options)
    return caught.value


def sent(fake, name):
    return [request.json.get(name) for request in fake.requests]


def test_the_environment_alone_sets_up_a_call(monkeypatch):
    with FakeModel({"topics": []}) as fake:
        for name, value in (fake.env | {"GUANJIA_MODEL_EXTRA_BODY": '{"enable_thinking": false}'}).items():
            monkeypatch.setenv(name, value)
        settings = ModelSettings()
        completion = ModelClient(settings).complete(SYSTEM, "早")
    assert (completion.text, completion.cut_off, completion.completion_tokens) == ('{"topics": []}', False, 5)
    assert fake.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert fake.requests[0].json == {
        "model": "fake-model",
        "messages": [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "早"}],
        "max_tokens": 8192,
        "response_format": {"type": "json_object"},
        "enable_thinking": False,
    }
    assert KEY not in repr(settings)


@pytest.mark.parametrize(("context", "budget"), [(32768, 24576), (8192, 5462), (131072, 122880)])
def test_the_input_budget_leaves_room_for_the_reply(context, budget):
    assert ModelSettings(model_context=context).input_budget == budget


@pytest.mark.parametrize(("kind", "provider"), CASES)
def test_each_providers_failure_is_named_and_only_passing_ones_are_retried(kind, provider):
    with FakeModel(FAILURES[kind][provider]) as fake:
        raised = failure(connect(fake))
    assert raised.kind == kind
    assert len(fake.requests) == (3 if kind in ("rate_limited", "unavailable") else 1)
    assert "GUANJIA_" in str(raised) or "OPENAI_" in str(raised)
    assert KEY not in "".join(traceback.format_exception(raised))


def test_a_key_that_the_provider_repeats_is_masked():
    with FakeModel(error(403, f"{KEY} may not use this model")) as fake:
        assert "*** may not use this model" in str(failure(connect(fake)))


def test_a_passing_failure_is_ridden_out():
    with FakeModel([FAILURES["rate_limited"]["glm"], FAILURES["unavailable"]["dropped"], "好"]) as fake:
        assert connect(fake).complete(SYSTEM, "早").text == "好"


def test_a_wait_that_would_pass_the_deadline_is_not_begun():
    with FakeModel(Response({}, 429, {"Retry-After": "15"})) as fake:
        assert failure(connect(fake), timeout=10).kind is Failure.RATE_LIMITED
    assert len(fake.requests) == 1


@pytest.mark.parametrize("step", [HANG, KEEP_ALIVE])
def test_the_deadline_covers_the_whole_call(step):
    with FakeModel(step) as fake:
        raised = failure(connect(fake, model_timeout=0.3))
    assert raised.kind is Failure.TIMEOUT
    assert "GUANJIA_MODEL_TIMEOUT" in str(raised)


def test_a_server_that_is_down_is_unavailable():
    with FakeModel() as fake:
        model = connect(fake)
    assert failure(model).kind is Failure.UNAVAILABLE


def test_a_cap_over_the_providers_limit_is_lowered_and_remembered_for_that_model():
    with FakeModel(max_tokens=4096) as fake:
        model = connect(fake)
        for name in (None, None, "other"):
            model.complete(SYSTEM, "早", model=name)
    assert sent(fake, "max_tokens") == [8192, 4096, 4096, 8192, 4096]


def test_the_cap_takes_the_name_that_the_provider_asks_for():
    with FakeModel([error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."), "好"]) as fake:
        connect(fake).complete(SYSTEM, "早")
    assert (sent(fake, "max_tokens"), sent(fake, "max_completion_tokens")) == ([8192, None], [None, 8192])


def test_a_cap_that_fills_a_small_window_is_lowered():
    with FakeModel([error(400, "This model's maximum context length is 8192 tokens."), "好"]) as fake:
        connect(fake).complete(SYSTEM, "早")
    assert sent(fake, "max_tokens") == [8192, 2730]


def test_a_cap_that_cannot_be_mended_names_its_setting():
    with FakeModel(error(400, "Use max_tokens or max_completion_tokens")) as fake:
        assert "GUANJIA_MODEL_MAX_TOKENS" in str(failure(connect(fake)))
    assert len(fake.requests) <= 3


def test_rejected_optional_fields_are_left_out_from_then_on():
    with FakeModel(rejects=["response_format", "thinking", "max_tokens"]) as fake:
        model = connect(fake, model_extra_body={"thinking": {"type": "disabled"}})
        model.complete(SYSTEM, "早")
        model.complete(SYSTEM, "早")
    assert [len(request.json) for request in fake.requests] == [5, 4, 3, 2, 2]


@pytest.mark.parametrize(
    ("setting", "system", "expected"),
    [
        (
            "json_schema",
            SYSTEM,
            {"type": "json_schema", "json_schema": {"name": "reply", "schema": {"type": "object"}}},
        ),
        ("json_object", SYSTEM, {"type": "json_object"}),
        ("json_object", "用一句话回答。", None),
        ("none", SYSTEM, None),
    ],
)
def test_the_response_format_follows_the_setting_and_the_prompt(setting, system, expected):
    with FakeModel() as fake:
        connect(fake, model_response_format=setting).complete(system, "早", schema={"type": "object"})
    assert sent(fake, "response_format") == [expected]


def test_silent_truncation_is_an_overflow():
    long = "报价单周五前发我" * 2000
    with FakeModel(context=4096, truncates=True) as fake:
        model = connect(fake)
        assert failure(model, long, expected_tokens=count_tokens(long)).kind is Failure.OVERFLOW
        fake.context = None
        assert model.complete(SYSTEM, long, expected_tokens=len(long)).text == "{}"


def test_moderation_refuses_only_the_prompt_with_the_word():
    with FakeModel(moderation="违禁") as fake:
        model = connect(fake)
        assert failure(model, "违禁").kind is Failure.MODERATION
        assert model.complete(SYSTEM, "早").text == "{}"


@pytest.mark.parametrize(
    "said", ['```json\n{"a": 1}\n```', '<think>{"b": 2}</think>\n{"a": 1}', '先想想</think>```\n{"a": 1}```']
)
def test_think_blocks_and_fences_are_removed(said):
    with FakeModel(said) as fake:
        assert connect(fake).complete(SYSTEM, "早").text == '{"a": 1}'


def test_a_reply_that_hit_the_cap_is_returned_and_marked():
    with FakeModel(Reply('{"a": "</think>', "length")) as fake:
        completion = connect(fake).complete(SYSTEM, "早")
    assert (completion.text, completion.cut_off) == ('{"a": "</think>', True)


@pytest.mark.parametrize(
    ("usage", "cached"),
    [
        ({"prompt_tokens_details": {"cached_tokens": 7}}, 7),
        ({"prompt_cache_hit_tokens": 7, "prompt_tokens_details": None}, 7),
        ({"cached_tokens": 7}, 7),
        ({}, 0),
    ],
)
def test_every_usage_field_is_optional(usage, cached):
    with FakeModel(Reply("好", usage=usage)) as fake:
        completion = connect(fake).complete(SYSTEM, "早", expected_tokens=9000)
    assert (completion.cached_tokens, completion.prompt_tokens) == (cached, 0)


def test_half_an_emoji_is_harmless_both_ways():
    with FakeModel("好\ud83d") as fake:
        assert connect(fake).complete(SYSTEM, "早\ud83d").text == "好?"
    assert fake.prompts == ["早?"]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"model": None}, "GUANJIA_MODEL"),
        ({"openai_base_url": "127.0.0.1/v1"}, "OPENAI_BASE_URL"),
        ({"openai_base_url": "http://127.0.0.1:port/v1"}, "OPENAI_BASE_URL"),
        ({"openai_api_key": "你的密钥"}, "OPENAI_API_KEY"),
    ],
)
def test_bad_settings_send_nothing(settings, named):
    with FakeModel() as fake:
        raised = failure(connect(fake, **settings))
    assert (raised.kind, fake.requests) == (Failure.MISCONFIGURED, [])
    assert named in str(raised)


def test_a_local_server_needs_no_key_and_a_full_url_is_accepted():
    with FakeModel("好") as fake:
        model = connect(fake, openai_api_key=None, openai_base_url=f"{fake.url}/v1/chat/completions")
        assert model.complete(SYSTEM, "早").text == "好"


def test_threads_share_a_client():
    prompts = [f"第{number}条" for number in range(16)]
    with FakeModel(lambda prompt: prompt, max_tokens=4096) as fake, ThreadPoolExecutor(8) as pool:
        model = connect(fake)
        assert list(pool.map(lambda prompt: model.complete(SYSTEM, prompt).text, prompts)) == prompts


def test_openai_is_not_imported_until_a_call():
    code = "import sys, bot.model as m; m.ModelClient(m.ModelSettings()); print('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
