"""Templates, addresses and the navigation. A new page adds its tab here and its router in feature.py."""

import re
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from fastapi.responses import HTMLResponse

from bot.console import labels
from bot.delivery.post import Line
from bot.minutes import wording
from rules.ledger import Kind

if TYPE_CHECKING:
    from jinja2 import Environment

ROOT = "/console"
GROUP = ROOT + "/@{group_id}"
"""The sign keeps a browser from resolving a group called `..`."""
SITE_TABS = {"": "全部群", "paste": "粘贴记录", "contract": "合同要点", "health": "运行状态"}
GROUP_TABS = {
    "minutes": "纪要",
    "todos": "待办",
    "questions": "问题",
    "search": "查找",
    "documents": "文档",
    "charts": "统计",
    "runs": "记录",
    "settings": "设置",
}
ASSETS = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}
_FOLDER = Path(__file__).parent
_TODO = re.compile(r"(?:【([^】]{1,40})】)?(?:(#\d{1,9}) )?")


def url(*parts: object, **query: object) -> str:
    """An address in the console. Query values that are None or empty are left out."""
    path = "/".join(quote(str(part), safe="@") for part in parts)
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, safe=",")
    return f"{ROOT}/{path}" + (f"?{given}" if given else "")


def group_url(group_id: str, *parts: object, **query: object) -> str:
    return url(f"@{group_id}", *parts, **query)


@cache
def asset(name: str) -> bytes:
    return (_FOLDER / "static" / name).read_bytes()


@cache
def _asset_url(name: str) -> str:
    return f"{ROOT}/static/{name}?v={sha256(asset(name)).hexdigest()[:10]}"


@dataclass(frozen=True)
class Parts:
    """A line of a post, taken apart for typesetting."""

    text: str
    tag: str | None = None
    number: str | None = None
    note: str | None = None


def _parts(line: Line) -> Parts:
    text = line.text.removeprefix("· ")
    match = _TODO.match(text) if line.item and line.item.kind is Kind.TODO else None
    if match is None:
        return Parts(text)
    task, _, note = text[match.end() :].partition(" · ")
    return Parts(task, match[1], match[2], note or "。".join(line.details))


def _pieces(text: str, query: str) -> list[str]:
    """The text, split so that every second piece is a word of the query."""
    return re.split(f"({'|'.join(map(re.escape, query.split()))})", text, flags=re.IGNORECASE)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(_FOLDER / "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(url=url, group_url=group_url, asset=_asset_url, wording=wording, labels=labels)
    environment.globals.update(SITE_TABS=SITE_TABS, GROUP_TABS=GROUP_TABS)
    environment.filters.update(parts=_parts, pieces=_pieces, thousands="{:,}".format)
    return environment


def render(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    page = _environment().get_template(template).render(values)
    return HTMLResponse(page.encode(errors="replace"), status)
