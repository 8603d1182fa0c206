"""A finished file."""

import re
from dataclasses import dataclass
from urllib.parse import quote

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_NAME = re.compile(r'[\x00-\x1f\\/:*?"<>|·\s]+')


@dataclass(frozen=True)
class Export:
    name: str
    media_type: str
    data: bytes

    @property
    def disposition(self) -> str:
        """The Content-Disposition header that downloads it under its name."""
        return f"attachment; filename*=UTF-8''{quote(self.name, safe='')}"


def file_name(title: str, suffix: str) -> str:
    return f"{_NOT_IN_NAME.sub('-', title).strip('-.')[:80] or 'guanjia'}.{suffix}"


def printable(text: str) -> str:
    """Office files are XML, which cannot hold control characters."""
    return _NOT_IN_XML.sub("", text)
