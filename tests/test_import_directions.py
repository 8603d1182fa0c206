from tests.import_directions import faults


def test_wrong_directions_sql_outside_storage_and_a_clock_in_the_rules_are_found(tmp_path):
    sources = {
        "rules/a.py": "def f():\n    from storage import x\n    return datetime.now()",
        "bot/b.py": "import sqlalchemy.orm\nfrom rules import a\nfrom bot.channels import wecom",
        "bot/channels/wecom/c.py": "from bot.channels.wecom import d",
    }
    for name, text in sources.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert list(faults(tmp_path)) == [
        "rules/a.py:2: imports storage.x",
        "rules/a.py:3: reads the clock",
        "bot/b.py:1: imports sqlalchemy.orm",
        "bot/b.py:3: imports bot.channels.wecom",
    ]
