"""What recall by meaning adds to the service."""

from bot.app import App
from bot.meaning import indexing
from bot.meaning.embedder import embedder
from bot.service.features import Check, Feature
from bot.service.jobs import JobError
from storage.database import UnavailableError

SAMPLE = """\
# Recall by meaning (docs/meaning.md). Name a model at the chat model's endpoint, or at one of its own...
# embedding_model = ""
# embedding_base_url = "https://api.example.com/v1"
# embedding_api_key = ""
# ...or a sentence-transformers model or folder on this machine.
# local_embedding_model = ""
"""


def _check(app: App) -> list[Check]:
    if (model := embedder(app)) is None:
        return []
    try:
        indexing.index(app)
        (vector,) = model.embed(["你好"], indexing.CALL_SECONDS)
    except (JobError, UnavailableError) as error:
        return [Check("Embeddings", False, str(error))]
    return [Check("Embeddings", True, f"{model.name} gives {len(vector)} dimensions")]


FEATURE = Feature(
    jobs={indexing.INDEX_JOB: indexing.run}, ticks=[indexing.tick], checks=[_check], settings_sample=SAMPLE
)
