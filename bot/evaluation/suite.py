"""Evaluating all the labelled data in a folder."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from bot.errors import UserError
from bot.evaluation import papers, sentences
from bot.evaluation.labels import chat_folders, load_chat
from bot.evaluation.replay import replay
from bot.evaluation.results import Result
from bot.evaluation.setups import Setup

PARTS = ("minutes", "requests", "routes", "times", "contracts", "handbook")


def evaluate(
    folder: Path, setups: Sequence[Setup], parts: Collection[str] = PARTS, *, whole: bool = False, jobs: int = 1
) -> list[dict[str, Result]]:
    """For each configuration, the results by chat or file. `jobs` of them are worked on at once."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder")
    # These need no model, so they are the same for all, and a bad file stops us before any call is paid for.
    common = {
        path.name: scorer(path)
        for part, pattern, scorer in (
            ("routes", "routes.jsonl", sentences.routes),
            ("times", "times*.jsonl", sentences.times),
        )
        if part in parts
        for path in sorted(folder.glob(pattern))
    }
    work: dict[str, Callable[[Setup], Result]] = {}
    if {"minutes", "requests"}.intersection(parts):
        chats = [load_chat(path, setups[0].settings.timezone) for path in chat_folders(folder)]
        work |= {chat.name: partial(replay, chat=chat, parts=parts, whole=whole) for chat in chats}
    read_alone = papers.find(folder, parts)
    if not (work or common or read_alone):
        raise UserError(f"{folder} holds no labelled data for: {', '.join(parts)}. docs/evaluation.md names the files.")
    # Unlike an executor's threads, these do not hold up Ctrl-C until the model has answered.
    with ThreadPool(jobs) as pool:
        started = [{name: pool.apply_async(task, [setup]) for name, task in work.items()} for setup in setups]
        by_chat = [{name: task.get() for name, task in tasks.items()} for tasks in started]
    return [
        results | common | {name: task(setup) for name, task in read_alone.items() if not setup.plain}
        for setup, results in zip(setups, by_chat, strict=True)
    ]
