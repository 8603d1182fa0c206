"""Check that each folder imports only what it may. Run as `python -m tests.import_directions`."""

import ast
import sys
from pathlib import Path

_SQL = {"sqlalchemy", "sqlmodel", "alembic", "psycopg", "sqlite3"}
_OUTSIDE_WORLD = {"time", "socket", "httpx", "urllib", "openai", "fastapi", "subprocess"}
FORBIDDEN = {
    "rules": {"prompts", "storage", "bot", "tests"} | _SQL | _OUTSIDE_WORLD,
    "prompts": {"storage", "bot", "tests"} | _SQL | _OUTSIDE_WORLD,
    "storage": {"prompts", "bot", "tests"},
    "bot": {"tests"} | _SQL,
}
_CLOCK_READS = {"datetime.now", "datetime.utcnow", "datetime.today", "date.today"}
_PLATFORMS = ("wecom", "feishu", "dingtalk")


def faults(root):
    for folder, forbidden in FORBIDDEN.items():
        for path in sorted((root / folder).rglob("*.py")):
            name = path.relative_to(root)
            for node in ast.walk(ast.parse(path.read_bytes())):
                for module in _imported(node):
                    if module.partition(".")[0] in forbidden or _crosses_into_platform(name, module):
                        yield f"{name}:{node.lineno}: imports {module}"
                if folder == "rules" and isinstance(node, ast.Call) and ast.unparse(node.func) in _CLOCK_READS:
                    yield f"{name}:{node.lineno}: reads the clock"


def _imported(node):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [f"{node.module}.{alias.name}" for alias in node.names] if isinstance(node, ast.ImportFrom) else []


def _crosses_into_platform(path, module):
    """Only a platform's own package and its own command may import it."""
    named = [platform for platform in _PLATFORMS if module.startswith(f"bot.channels.{platform}")]
    return bool(named) and named[0] not in (*path.parts, path.stem)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent)) or None)
