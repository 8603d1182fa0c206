"""Small files of each kind, and a group that has some."""

import io

import docx
import openpyxl
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from bot.documents import shelf
from bot.documents.shelf import Upload
from tests.support import DATA

CONTRACTS = DATA / "tuning" / "documents" / "contracts"
HANDBOOK = DATA / "tuning" / "documents" / "handbook"
FONT = "STSong-Light"

pdfmetrics.registerFont(UnicodeCIDFont(FONT))


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def word(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    return document


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def pdf(*parts, furniture=lambda canvas, document: None, **options):
    """A string is a paragraph, and a list of rows is a ruled table."""
    style = ParagraphStyle("body", fontName=FONT, fontSize=12, leading=20, wordWrap="CJK")

    def flowing(part):
        if isinstance(part, list):
            cells = [[Paragraph(cell, style) for cell in row] for row in part]
            return Table(cells, colWidths=200, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
        return Paragraph(part, style) if isinstance(part, str) else part

    file = io.BytesIO()
    SimpleDocTemplate(file, **options).build(list(map(flowing, parts)), furniture, furniture)
    return file.getvalue()


def shelve(app, group, name, text, by=None):
    return shelf.add(app, group, Upload.of(name, text.encode()), by)
