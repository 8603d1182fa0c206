"""A place that posts can be sent to."""

from hashlib import sha256

from pydantic import BaseModel, ConfigDict, Field


class Destination(BaseModel):
    """`target` and `secret` may be credentials: show `label`, never them."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)

    kind: str
    """Which sender delivers it."""
    target: str = Field(min_length=1, repr=False)
    """What that sender needs: a webhook address, a chat id or a member id."""
    secret: str | None = Field(default=None, repr=False)
    name: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.kind

    @property
    def fingerprint(self) -> str:
        """Tells destinations apart without revealing them."""
        return sha256(f"{self.kind} {self.target}".encode()).hexdigest()[:16]
