"""Proposing messages and passages by meaning. Callers read the keys back from the tables, under their group."""

import logging
from dataclasses import dataclass

from bot.app import App
from bot.groups import Group
from bot.meaning.embedder import embedder
from bot.meaning.indexing import index
from bot.service.jobs import JobError
from rules.masking import mask
from storage.database import UnavailableError
from storage.vectors import SHARED, Corpus

PROPOSALS = 10
WAIT_SECONDS = 3
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alike:
    """Keys, nearest first."""

    messages: tuple[int, ...] = ()
    passages: tuple[int, ...] = ()


def alike(app: App, group: Group, text: str) -> Alike:
    """Nothing where no embedding model is named, or where it fails or is slow. Hold no transaction meanwhile."""
    try:
        model, store = embedder(app), index(app)
        if not (model and store and text.strip()):
            return Alike()
        (vector,) = model.embed([mask(text, phones=True)], WAIT_SECONDS)
        return Alike(
            tuple(store.nearest(Corpus.MESSAGES, [group.id], vector, PROPOSALS)),
            tuple(store.nearest(Corpus.PASSAGES, [group.id, SHARED], vector, PROPOSALS)),
        )
    except (JobError, UnavailableError) as error:
        log.warning("Searching by words alone: %s", error)
        return Alike()
