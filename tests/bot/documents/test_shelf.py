import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.documents import shelf
from bot.documents.search import find
from bot.documents.shelf import NotYoursError
from rules.members import Member
from storage import documents
from tests.bot.documents.support import shelve
from tests.support import ON_BOTH, make_group

ADMIN, UPLOADER, OTHER = Member(1, "周岚", admin=True), Member(2, "马骁"), Member(3, "林晓")
FILLER = "".join(f"## 第{number}节\n编号{number}的库位每周盘点一次。\n" for number in range(1, 300))
"""Enough passages that a search goes through the index."""


def found(app, group, text):
    with app.db.read() as session:
        return [item.candidate.passage.text for item in find(session, group, text) if item.enough]


def indexed(app, group, token):
    with app.db.read() as session:
        return documents.holding(session, group, [token], 10, shared=False)


@ON_BOTH
@pytest.mark.parametrize("filler", ["", FILLER], ids=["small", "large"])
def test_a_group_finds_its_own_and_shared_documents_and_never_anothers(app, filler):
    ours, theirs = make_group(app), make_group(app, "other")
    shelve(app, ours, "差旅.md", f"住宿限额每晚500元。\n{filler}")
    shelve(app, theirs, "差旅.md", "住宿限额每晚900元。")
    shelve(app, None, "考勤.md", "漏打卡的，每月可补卡3次。")
    assert found(app, ours, "酒店一晚多少钱") == ["住宿限额每晚500元。"]
    assert found(app, theirs, "酒店一晚多少钱") == ["住宿限额每晚900元。"]
    assert found(app, ours, "忘打卡能补几次") == found(app, theirs, "忘打卡能补几次") == ["漏打卡的，每月可补卡3次。"]


@ON_BOTH
def test_a_new_version_replaces_the_old_and_removal_clears_the_index(app):
    group = make_group(app)
    versions = ["住宿限额每晚500元，凭票。", "住宿限额每晚600元。", "住宿限额每晚600元。"]
    assert [shelve(app, group, "差旅.md", text).outcome for text in versions] == ["new", "replaced", "unchanged"]
    assert found(app, group, "住宿限额是多少") == ["住宿限额每晚600元。"]
    assert (len(indexed(app, group, "住宿")), indexed(app, group, "凭票")) == (1, [])
    assert shelf.remove(app, group, "差旅.md")
    assert (shelf.listed(app, group), indexed(app, group, "住宿")) == ([], [])


@ON_BOTH
def test_a_replacement_that_fails_midway_leaves_the_old_version(app, monkeypatch):
    group = make_group(app)
    shelve(app, group, "差旅.md", "住宿限额每晚500元。")
    monkeypatch.setattr("storage.search.TextIndex.add", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        shelve(app, group, "差旅.md", "住宿限额每晚600元。")
    assert found(app, group, "住宿限额是多少") == ["住宿限额每晚500元。"]


@ON_BOTH
def test_of_versions_that_arrive_together_one_remains_whole(make_app):
    apps = [make_app() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: shelve(apps[n], None, "差旅.md", f"住宿限额每晚{n}50元。"), range(4)))
    assert len(found(apps[0], make_group(apps[0]), "住宿限额是多少")) == 1


def test_only_an_administrator_or_the_uploader_replaces_a_document(app):
    group = make_group(app)
    shelve(app, group, "差旅.md", "第一版。", UPLOADER)
    with pytest.raises(NotYoursError):
        shelve(app, group, "差旅.md", "第二版。", OTHER)
    assert shelve(app, group, "差旅.md", "第三版。", ADMIN).outcome == "replaced"
    assert shelve(app, group, "差旅.md", "第四版。", UPLOADER).outcome == "replaced"


def test_only_an_administrator_hides_a_shared_document_behind_the_groups_own(app):
    group = make_group(app)
    shelve(app, None, "差旅.md", "住宿限额每晚500元。")
    with pytest.raises(NotYoursError):
        shelve(app, group, "差旅.md", "住宿限额每晚900元。", OTHER)
    assert not shelf.remove(app, group, "差旅.md")
    shelve(app, group, "差旅.md", "住宿限额每晚600元。", ADMIN)
    assert found(app, group, "住宿限额是多少") == ["住宿限额每晚600元。"]


@pytest.mark.parametrize(
    ("given", "kept"), [("../../etc/差旅.md", "差旅.md"), ("C:\\文件\\差\n旅.md", "差 旅.md"), ("", "差旅办法")]
)
def test_a_name_is_one_line_without_folders(app, given, kept):
    assert shelve(app, make_group(app), given, "差旅办法\n凭票报销。").document.name == kept


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_files_name_survives_the_encoding_that_it_was_unpacked_in(tmp_path, encoding):
    path = tmp_path / os.fsdecode("差旅办法.md".encode(encoding))
    path.write_bytes(b"x")
    assert shelf.Upload.from_path(path).name == "差旅办法.md"
