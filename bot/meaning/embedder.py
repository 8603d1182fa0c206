"""Turning texts into vectors, at an endpoint or on this machine."""

import threading
from collections.abc import Sequence
from typing import Any, Protocol

from pydantic import SecretStr

from bot.app import App
from bot.service.jobs import JobError
from bot.settings import BaseConfig
from storage.vectors import Vector

BATCH = 10
"""The most texts that every provider takes in one call."""
MAX_CHARS = 1000


class MeaningSettings(BaseConfig):
    embedding_model: str | None = None
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    local_embedding_model: str | None = None


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str], timeout: float) -> list[Vector]:
        """One vector for each of up to `BATCH` texts. Raises JobError."""


class _Endpoint:
    def __init__(self, name: str, url: str, key: SecretStr | None) -> None:
        from openai import OpenAI

        self.name = name
        self._client = OpenAI(base_url=url, api_key=key.get_secret_value() if key else "none", max_retries=0)

    def embed(self, texts: Sequence[str], timeout: float) -> list[Vector]:
        from openai import OpenAIError

        cut = [text[:MAX_CHARS] for text in texts]
        try:
            reply = self._client.embeddings.create(model=self.name, input=cut, encoding_format="float", timeout=timeout)
            vectors: list[Vector] = [entry.embedding for entry in sorted(reply.data, key=lambda entry: entry.index)]
        except (OpenAIError, ValueError, TypeError, AttributeError) as error:  # the last three: a 200 that is no result
            cause = f"HTTP {status}" if (status := getattr(error, "status_code", None)) else type(error).__name__
            raise JobError(f"Embedding failed ({cause}). Check GUANJIA_EMBEDDING_MODEL and its endpoint") from None
        if len(vectors) != len(texts):
            raise JobError(f"The embedding endpoint gave {len(vectors)} vectors for {len(texts)} texts")
        return vectors


class _Local:
    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.Lock()
        self._model: Any = None

    def embed(self, texts: Sequence[str], timeout: float) -> list[Vector]:
        if not self._lock.acquire(timeout=timeout):
            raise JobError("The local embedding model is busy")
        try:
            self._model = self._model or self._load()
            return list(self._model.encode([text[:MAX_CHARS] for text in texts], show_progress_bar=False).tolist())
        finally:
            self._lock.release()

    def _load(self) -> Any:
        try:
            from sentence_transformers import SentenceTransformer

            return SentenceTransformer(self.name)
        except ImportError:
            raise JobError("A local embedding model needs the extra guanjia[local-embeddings]") from None
        except (OSError, ValueError) as error:
            raise JobError(f"Cannot load GUANJIA_LOCAL_EMBEDDING_MODEL ({type(error).__name__})") from None


def embedder(app: App) -> Embedder | None:
    """None unless the administrator has named an embedding model."""
    return app.once(_embedder)


def _embedder(app: App) -> Embedder | None:
    settings, chat = MeaningSettings.load(), app.model_settings
    if settings.local_embedding_model:
        return _Local(settings.local_embedding_model)
    if not settings.embedding_model:
        return None
    if settings.embedding_base_url:  # the chat model's key is not for another host
        return _Endpoint(settings.embedding_model, settings.embedding_base_url, settings.embedding_api_key)
    return _Endpoint(settings.embedding_model, chat.openai_base_url, settings.embedding_api_key or chat.openai_api_key)
