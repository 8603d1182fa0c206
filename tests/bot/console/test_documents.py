import re

from bot import groups
from bot.documents import shelf
from tests.bot.console.support import GROUP, words
from tests.support import make_group

HANDBOOK = "# 报销制度\n\n## 流程\n\n发票贴好后在OA提交，部门经理审批。\n".encode()
CONTRACT = """采购合同
甲方：甲公司
乙方：乙公司
第一条 合同金额
合同总价为人民币壹万元整（¥12,000.00）。
第二条 付款方式
验收后十日内一次付清。
第三条 争议解决
提交甲方所在地人民法院诉讼解决。
""".encode()


def names(app, group_id):
    return [document.name for document in shelf.listed(app, groups.load(app, group_id))]


def document_id(page):
    return re.search(r'name="document" value="(\d+)"', page.text)[1]


def test_a_document_is_added_replaced_and_removed_in_its_own_group_only(app, admin):
    make_group(app)
    make_group(app, "other")
    assert "《报销.md》已收录" in words(admin.submit(f"{GROUP}/documents", {"file": ("报销.md", HANDBOOK)}))
    page = admin.submit(f"{GROUP}/documents", {"file": ("报销.md", HANDBOOK + b"OK")})
    assert "已换成新版" in words(page)
    assert (names(app, "g"), names(app, "other")) == (["报销.md"], [])

    for action in ("remove", "terms"):
        assert admin.submit(f"/console/@other/documents/{action}", document=document_id(page)).status_code == 404
    assert "还没有文档" in words(admin.submit(f"{GROUP}/documents/remove", document=document_id(page)))


def test_a_shared_document_is_in_every_group(app, admin):
    make_group(app)
    make_group(app, "other")
    admin.submit(f"{GROUP}/documents", {"file": ("报销.md", HANDBOOK)}, shared="on")
    assert "各群共用" in admin.read("/console/@other/documents")


def test_a_broken_or_missing_file_gets_its_cause_in_chinese(app, admin):
    make_group(app)
    for address in (f"{GROUP}/documents", "/console/contract"):
        broken = admin.submit(address, {"file": ("合同.pdf", b"%PDF-1.7 cut")})
        assert broken.status_code == 400
        assert "损坏" in words(broken)
        assert "请先选一个文件" in words(admin.submit(address))


def test_a_contracts_terms_are_shown_as_text_whether_or_not_it_is_stored(app, admin):
    make_group(app)
    unstored = admin.submit("/console/contract", {"file": ("<img src=x>合同.txt", CONTRACT)})
    assert names(app, "g") == []
    listed = admin.submit(f"{GROUP}/documents", {"file": ("<img src=x>合同.txt", CONTRACT)})

    for page in (unstored, admin.submit(f"{GROUP}/documents/terms", document=document_id(listed))):
        assert "（第二条） 验收后十日内一次付清" in words(page)
        assert "大写" in words(page)
        assert "<img src=x>" in words(page)
        assert "<img src=x>" not in page.text


def test_a_stranger_can_upload_nothing(app, stranger):
    make_group(app)
    assert stranger.post(f"{GROUP}/documents", files={"file": ("报销.md", HANDBOOK)}).status_code in (303, 401, 403)
    assert names(app, "g") == []
