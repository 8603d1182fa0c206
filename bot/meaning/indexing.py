"""Keeping the vector index in step with the tables. It is a job, so receiving never waits for it."""

import time
from collections.abc import Iterator

from bot import health
from bot.app import App
from bot.meaning.embedder import BATCH, Embedder, embedder
from bot.service.jobs import DIGESTS, Job, JobError, add_missing
from rules.masking import mask
from storage import jobs, vectors
from storage.database import UnavailableError, chunks
from storage.vectors import Corpus, VectorIndex

INDEX_JOB = "embed"
HEALTH = "语义检索"
JOB_SECONDS = 45
CALL_SECONDS = 30
PAGE = 2000
OVERLAP = 500
"""Rows can commit out of order, so each round starts this far before the newest vector."""


def index(app: App) -> VectorIndex | None:
    return app.once(_index)


def _index(app: App) -> VectorIndex | None:
    model = embedder(app)
    return vectors.open_index(app.db, model.name) if model else None


def extend(app: App) -> Iterator[int]:
    """Embed what is new, yielding the size of each batch. Raises JobError."""
    model, store = embedder(app), index(app)
    if model and store:
        for corpus in (Corpus.PASSAGES, Corpus.MESSAGES):
            yield from _extend(app, model, store, corpus)


def _extend(app: App, model: Embedder, store: VectorIndex, corpus: Corpus) -> Iterator[int]:
    after = store.newest(corpus) - OVERLAP
    while page := _page(app, corpus, after):
        done = store.keys(corpus, after, page[-1].key)
        for batch in chunks([entry for entry in page if entry.key not in done], BATCH):
            # A phone number adds nothing to a text's meaning, so it is masked for every group.
            store.add(corpus, batch, model.embed([mask(entry.text, phones=True) for entry in batch], CALL_SECONDS))
            yield len(batch)
        after = page[-1].key


def sweep(app: App) -> None:
    """Remove the vectors of what has been recalled, replaced or erased, or has expired."""
    if store := index(app):
        for corpus in Corpus:
            after, last = 0, store.newest(corpus)
            while after < last:
                page = _page(app, corpus, after)
                until = page[-1].key if page else last
                store.remove(corpus, list(store.keys(corpus, after, until) - {entry.key for entry in page}))
                after = until


def _page(app: App, corpus: Corpus, after: int) -> list[vectors.Entry]:
    with app.db.read() as session:
        return vectors.entries(session, corpus, after, PAGE)


def tick(app: App) -> None:
    if embedder(app):
        now = app.clock()
        add_missing(app, [jobs.NewJob(f"{INDEX_JOB}:{now:%Y%m%d%H%M}", INDEX_JOB, DIGESTS, queue=INDEX_JOB)])


def run(app: App, job: Job) -> None:
    """A minute's share of the work. A failure is only noted, since the next minute's job tries again."""
    if (app.clock() - job.created).total_seconds() > 120:
        return
    deadline = time.monotonic() + JOB_SECONDS
    try:
        for _ in extend(app):
            if time.monotonic() > deadline:
                break
        if job.created.minute == 0:
            sweep(app)
    except (JobError, UnavailableError) as error:
        health.note(app, HEALTH, str(error))
    else:
        health.note(app, HEALTH)
