"""Reads messages one by one, in order, and lets each listener hear them."""

from itertools import groupby

from rules.extract.book import Book
from rules.extract.conflicts import hear_conflict
from rules.extract.decisions import hear_decision
from rules.extract.grounding import grounded
from rules.extract.lines import LONGEST_MESSAGE, Line
from rules.extract.questions import hear_answer, hear_question
from rules.extract.responses import hear_response
from rules.extract.todos import hear_requests
from rules.extract.topics import topics_of
from rules.extract.updates import hear_updates
from rules.ledger import Kind
from rules.reading import Findings, Reading


def extract(reading: Reading) -> Findings:
    """The steps and topics that the rules find in a reading's messages."""
    book = Book(reading)
    findings = Findings(book.steps)
    for _, messages in groupby(reading.messages, key=lambda message: message.time.date()):
        day = []
        for message in messages:
            if len(message.text) > LONGEST_MESSAGE:
                findings.warnings.append(
                    f"Only the first {LONGEST_MESSAGE} characters of message {message.id} were read."
                )
            if line := book.line(message.seq):
                _hear(line, book)
                book.heard(line)
                day.append(line)
        findings.topics.extend(topics_of(day, book))
    return grounded(findings, reading)


def _hear(line: Line, book: Book) -> None:
    spent = hear_updates(line, book)
    if not book.citing(line, Kind.TODO) or not spent:
        hear_response(line, book)
    disputed = hear_conflict(line, book)
    if not disputed:
        hear_requests(line, book, spent)
    hear_decision(line, book, spent)
    if not hear_answer(line, book):
        hear_question(line, book, spent)
