"""Fetching a file that a member sent to the bot."""

from collections.abc import Mapping
from typing import Any

from bot.app import App
from bot.service.features import features


def download(app: App, platform: str, attachment: Mapping[str, Any], limit: int) -> tuple[str, bytes]:
    """The file's name and at most `limit + 1` of its bytes, so that an oversized one shows. Raises DeliveryError."""
    fetch = next(feature.downloads[platform] for feature in features() if platform in feature.downloads)
    return fetch(app, attachment, limit)
