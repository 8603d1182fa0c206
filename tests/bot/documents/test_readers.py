import contextlib
import io
import zipfile
import zlib
from datetime import datetime

import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image as Picture
from pypdf.generic import DictionaryObject, NameObject, StreamObject
from reportlab.platypus import Image, PageBreak

from bot.documents.errors import MAX_BYTES, DocumentError
from bot.documents.readers import read
from rules.contracts.terms import Reading
from rules.passages.split import split
from tests.bot.documents.support import CONTRACTS, FONT, HANDBOOK, pdf, saved, word, workbook

LONG = "员工因公外出的，应当提前登记去向和事由，返回后当天销记，未登记的按缺勤处理，" * 3 + "不得补办。"


def passages(data):
    return [(passage.where, passage.text) for passage in split(read(data).blocks)]


def texts(data):
    return [block.text for block in read(data).blocks]


def picture():
    file = io.BytesIO()
    Picture.new("L", (200, 200)).save(file, "PNG")
    file.seek(0)
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_markdown_gives_sections_and_rows_with_their_headers(encoding):
    text = "# 手册\r\n## 住宿\r\n**凭票**报销。\r\n\r\n| 城市 | 限额 |\r\n|:--|--:|\r\n| 北京 | 500元 |\r\n"
    assert passages(text.encode(encoding)) == [("住宿", "凭票报销。"), ("住宿", "城市：北京；限额：500元")]


def test_text_wrapped_at_a_margin_is_read_as_paragraphs():
    wrapped = "\n".join(LONG[start : start + 30] for start in range(0, len(LONG), 30))
    assert texts(f"一、外出\n{wrapped}\n- 1 -\n二、其他\n另行通知。".encode()) == [
        "一、外出",
        LONG,
        "二、其他",
        "另行通知。",
    ]


def test_words_automatic_numbers_become_clause_numbers_without_entering_the_quotation():
    document = word("服务合同")
    levels = [("chineseCounting", "第%1条", ""), ("decimal", "%1.%2", "<w:isLgl/>")]
    definition = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>{legal}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (form, text, legal) in enumerate(levels)
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{definition}</w:abstractNum>'))
    list_id = numbering.add_num(90).numId
    lines = [(0, "服务"), (1, "乙方负责保洁。"), (0, "其他"), (1, "一式两份。"), (1, "争议提交北京仲裁委员会仲裁。")]
    for depth, text in lines:
        properties = document.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        properties.get_or_add_ilvl().val, properties.get_or_add_numId().val = depth, list_id
    blocks = read(saved(document)).blocks
    assert [block.number for block in blocks] == ["", "第一条", "1.1", "第二条", "2.1", "2.2"]
    disputes = Reading(blocks).terms().fields["disputes"]
    assert (disputes.where, disputes.quote) == ("第2.2条", "争议提交北京仲裁委员会仲裁。")


def test_a_number_that_comes_from_a_style_counts_too():
    document = word()
    for text in ("先申请。", "再审批。"):
        document.add_paragraph(text, style="List Number")
    assert [block.number for block in read(saved(document)).blocks] == ["1.", "2."]


def test_tracked_changes_are_read_as_accepted():
    document = word("期限为")
    for change in (
        "<w:del {}><w:r><w:delText>一年</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>两年</w:t></w:r></w:ins>",
    ):
        document.paragraphs[0]._p.append(parse_xml(change.format(nsdecls("w"))))
    assert texts(saved(document)) == ["期限为两年"]


def test_merged_cells_of_a_word_table_apply_to_each_row_and_column():
    document = word()
    table = document.add_table(4, 3)
    for index, text in enumerate(["职级", "住宿", "", "", "一线", "其他", "经理", "600", "400", "", "650", "450"]):
        table.cell(*divmod(index, 3)).text = text
    for first, last in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))):
        table.cell(*first).merge(table.cell(*last))
    assert [text for _, text in passages(saved(document))] == [
        "职级：经理；住宿 一线：600；住宿 其他：400",
        "职级：经理；住宿 一线：650；住宿 其他：450",
    ]


def test_a_sheet_is_read_as_it_is_shown_and_a_hidden_one_not_at_all():
    rows = [["价目表"], [], ["项目", "税率", "生效"], [], ["安装", 0.06, datetime(2026, 7, 1)]]
    book = workbook(报价=rows, 底价=[["项目", "成本"], ["安装", 80]])
    book["报价"]["B5"].number_format = "0%"
    book["底价"].sheet_state = "hidden"
    assert passages(saved(book)) == [
        ("“报价”工作表", "价目表"),
        ("“报价”工作表", "项目：安装；税率：6%；生效：2026年7月1日"),
    ]


def test_a_pdf_loses_its_line_breaks_page_furniture_and_watermark():
    def furniture(canvas, document):
        canvas.setFont(FONT, 9)
        canvas.drawString(80, 800, "某公司行政制度")
        canvas.drawString(280, 30, f"第{document.page}页 共2页")
        canvas.saveState()
        canvas.rotate(45)
        canvas.drawString(500, 300, "内部资料")
        canvas.restoreState()

    table = [["车型", "说明"], ["轿车", LONG]]
    assert passages(pdf("一、外出", LONG, PageBreak(), "二、用车", table, furniture=furniture)) == [
        ("一、外出，第1页", LONG),
        ("二、用车，第2页", f"车型：轿车；说明：{LONG}"),
    ]


def test_a_pdf_that_only_forbids_editing_is_read():
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(LONG))), io.BytesIO()
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(file)
    assert texts(file.getvalue()) == [LONG]


def test_scanned_pages_among_text_are_named():
    assert read(pdf(LONG, PageBreak(), Image(picture()))).scanned_pages == [2]


def repacked(data, name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, 1) as new:
        for entry in {*old.namelist(), name}:
            new.writestr(entry, content if entry == name else old.read(entry))
    return file.getvalue()


def drawing(content, forms=0):
    """A page with this content. Each of the forms draws the next ten times."""
    writer = pypdf.PdfWriter()

    def stream(data, inner=None):
        made = StreamObject()
        made.set_data(zlib.compress(data, 1))
        made.update({NameObject("/Filter"): NameObject("/FlateDecode"), NameObject("/Subtype"): NameObject("/Form")})
        made[NameObject("/Resources")] = resources(inner)
        return writer._add_object(made)

    def resources(form):
        return DictionaryObject({NameObject("/XObject"): DictionaryObject({NameObject("/F"): form} if form else {})})

    form = None
    for _ in range(forms):
        form = stream(b"/F Do " * 10, form)
    page = writer.add_blank_page(100, 100)
    page.update({NameObject("/Contents"): stream(content), NameObject("/Resources"): resources(form)})
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def word_with_picture():
    document = word()
    document.add_picture(picture())
    return saved(document)


def far_corner():
    book = workbook(表=[])
    for row in range(1, 400):
        book["表"].cell(row, 16_000, " ")
    return saved(book)


OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
REFUSED = {
    "scanned pdf": (lambda: pdf(Image(picture())), "scanned", "扫描件"),
    "photo": (lambda: picture().read(), "scanned", "扫描件"),
    "pictures in word": (word_with_picture, "scanned", "扫描件"),
    "encrypted pdf": (lambda: pdf(LONG, encrypt="secret"), "encrypted", "加密"),
    "encrypted office": (lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted", "加密"),
    "old office": (lambda: OLD_OFFICE, "old Office", "旧版"),
    "cut pdf": (lambda: pdf(LONG)[:900], "damaged", "损坏"),
    "cut word": (lambda: saved(word(LONG))[:9000], "damaged", "损坏"),
    "bad xml": (lambda: repacked(saved(word()), "word/document.xml", "<w:"), "damaged", "损坏"),
    "program": (lambda: bytes(range(256)) * 9, "unsupported", "不支持"),
    "empty": (lambda: b" \n", "empty", "空的"),
    "oversized": (lambda: b"a" * (MAX_BYTES + 1), "20 MB", "太大"),
    "too much text": (lambda: b"a" * 2_000_000, "characters", "太多"),
    "vast sheet": (far_corner, "too large", "太多"),
    "swollen zip": (lambda: repacked(saved(word()), "word/document.xml", b" " * 2**26), "unpacked", "解压"),
    "swollen stream": (lambda: drawing(b" " * 2**26), "unpacked", "解压"),
    "multiplying forms": (lambda: drawing(b"/F Do", forms=9), "unpacked", "解压"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(case):
    make, english, chinese = REFUSED[case]
    with pytest.raises(DocumentError, match=english) as refusal:
        read(make())
    assert chinese in refusal.value.chinese


@settings(max_examples=12)
@given(
    st.sampled_from([HANDBOOK / "定价表.xlsx", CONTRACTS / "软件服务合同.pdf"]),
    st.integers(0, 7000),
    st.binary(max_size=9),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(path, offset, junk):
    data = path.read_bytes()
    with contextlib.suppress(DocumentError):
        assert split(read(data[:offset] + junk + data[offset + 5 :]).blocks)
