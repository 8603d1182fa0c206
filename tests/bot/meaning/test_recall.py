import pytest

from bot import groups, health
from bot.answers.pipeline import answer, request_from
from bot.answers.retrieval import search
from bot.documents import shelf
from bot.meaning import indexing
from storage.database import UnavailableError
from storage.vectors import Corpus
from tests.fakes.model import FakeModel
from tests.fakes.server import FakeServer, Response
from tests.support import ON_BOTH, make_group, say, wake

SUBJECTS = [("住宿", "酒店"), ("班车", "通勤")]
HOTEL = "出差的酒店统一在平台上订"


class FakeEmbeddings(FakeServer):
    """Knows that the words of each subject mean the same."""

    failing = False

    def respond(self, request):
        texts = request.json["input"]
        if self.failing or len(texts) > 10:
            return Response({"error": {"message": "no"}}, 400)
        vectors = [[float(any(word in text for word in words)) for words in SUBJECTS] + [0.1] for text in texts]
        return Response({"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]})


@pytest.fixture
def endpoint():
    with FakeEmbeddings() as fake:
        yield fake


@pytest.fixture
def app(make_app, endpoint):
    app = make_app(GUANJIA_EMBEDDING_MODEL="small", GUANJIA_EMBEDDING_BASE_URL=endpoint.url)
    try:
        indexing.index(app)
    except UnavailableError as error:
        assert "pgvector" in str(error)
        pytest.skip("this PostgreSQL has no pgvector")
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", HOTEL, id="m1")
    for number in range(12):
        say(app, "2026-06-01 09:10", "马骁", f"第{number}趟班车已经发了")
    return app


def found(app, text="住宿", group="g"):
    return [message.text for message in search(app, groups.load(app, group), text, limit=1)]


@ON_BOTH
def test_a_job_indexes_what_was_received_and_other_words_then_find_it(app, endpoint):
    assert endpoint.requests == []
    assert found(app) == []
    wake(app)
    assert found(app) == [HOTEL]
    assert sum(indexing.extend(app)) == 0


@ON_BOTH
def test_another_groups_message_and_a_recalled_one_are_never_found(app):
    make_group(app, "other")
    wake(app)
    assert found(app, group="other") == []

    seq = say(app, "2026-06-01 09:00", "周岚", HOTEL, id="m1")
    say(app, "2026-06-01 09:20", "周岚", "", recalls="m1")
    assert HOTEL not in found(app)
    indexing.sweep(app)
    assert indexing.index(app).keys(Corpus.MESSAGES, 0, 10**9) == set(range(seq + 1, seq + 13))


def test_a_failing_endpoint_leaves_the_search_by_words_and_is_reported(app, endpoint):
    endpoint.failing = True
    wake(app)
    assert found(app, "酒店") == [HOTEL]
    assert "HTTP 400" in health.statuses(app)[0].problem


@ON_BOTH
def test_another_model_starts_the_index_afresh_and_sees_no_card_number(make_app, app, endpoint):
    say(app, "2026-06-01 09:30", "周岚", "货款打到6222021234567890128")
    wake(app)
    assert sum(indexing.extend(make_app(GUANJIA_EMBEDDING_MODEL="large"))) == 14
    assert not any(b"1234567890" in request.body for request in endpoint.requests)


def test_a_passage_that_shares_no_word_with_the_question_reaches_the_prompt(make_app, app):
    shelf.add(app, None, shelf.Upload.of("制度.md", "酒店限500元一晚。".encode()))
    wake(app)
    with FakeModel({"found": False}) as model:
        asking = make_app(**model.env)
        group = groups.load(asking, "g")
        answer(asking, group, request_from(asking, group, "马骁", "住宿标准是多少"))
    assert "酒店限500元一晚" in model.prompts[0]
