"""Where a question came from, which is all that its answer needs to find the way back."""

import json
from dataclasses import asdict, dataclass
from typing import Literal, Self

from bot.delivery.destination import Destination

REPLY = "wecom-reply"


@dataclass(frozen=True)
class Origin:
    via: Literal["url", "stream", "socket"]
    handle: str
    """The `response_url`, the stream's id, or the frame's `req_id`."""
    time: float
    user: str
    chat: str | None
    """None for a single chat."""

    @property
    def destination(self) -> Destination:
        return Destination(kind=REPLY, target=json.dumps(asdict(self)))

    @classmethod
    def of(cls, destination: Destination) -> Self:
        return cls(**json.loads(destination.target))
