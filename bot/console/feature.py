"""What the console adds to the service."""

from bot.app import App
from bot.console import accounts, days, paste_reader, pastes
from bot.console.pages import (
    access,
    board,
    contract,
    documents,
    items,
    minutes,
    paste,
    runs,
    search,
    settings,
    shared,
    site,
)
from bot.console.settings import SAMPLE, console_settings
from bot.service.features import Feature

PAGES = (access, site, paste, minutes, board, items, search, documents, contract, runs, settings, shared)


def _start(app: App) -> None:
    console_settings(app)  # a bad setting stops the start, and not the first post
    accounts.first_start(app)


FEATURE = Feature(
    routers=[*(page.router for page in PAGES), site.fallback],
    jobs={
        pastes.READ_JOB: paste_reader.read_paste,
        pastes.FORGET_JOB: pastes.forget_when_due,
        days.READ_JOB: days.read,
    },
    startups=[_start],
    settings_sample=SAMPLE,
)
