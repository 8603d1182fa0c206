"""What the group robots of several platforms have in common."""

import json
from typing import ClassVar

from bot.delivery.destination import Destination
from bot.delivery.senders import Sender


def json_size(text: str) -> int:
    """For a limit that counts the whole request, in which quotes and line breaks are escaped."""
    return len(json.dumps(text, ensure_ascii=False).encode()) - 2


class RobotSender(Sender):
    """Its target is a webhook's address, and its secret the key that signs each post."""

    address_part: ClassVar[str]
    """What comes before the robot's own key in that address."""

    def fault(self, destination: Destination) -> str | None:
        if (
            destination.target.startswith(("https://", "http://"))
            and destination.target.partition(self.address_part)[2]
        ):
            return None
        return f"target must be the robot's whole webhook address, with {self.address_part} and its key"
