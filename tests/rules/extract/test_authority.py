from unittest.mock import patch

from rules.extract.authority import is_chief
from rules.extract.book import Book
from rules.ledger import Action, Kind
from rules.members import Roster
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat

EQUALS = Roster(member for member in ROSTER if member.id != 1)


def busy_book():
    book = Book(Reading(EQUALS, chat("马骁: 早", "李梅: 早")))
    return book, book.line(1), book.line(2)


def give(book, line, count):
    return [book.create(Kind.TODO, "寄样品", line, owner=4) for _ in range(count)]


def test_the_chief_follows_the_open_todos_within_a_day():
    book, first, second = busy_book()
    give(book, first, 2)
    assert is_chief(first, book)
    given = give(book, second, 3)
    assert (is_chief(first, book), is_chief(second, book)) == (False, True)
    book.record(given[0], Action.DONE, second)
    book.record(given[1], Action.REASSIGNED, second, owner=second.author)
    assert (is_chief(first, book), is_chief(second, book)) == (True, False)


def test_everybodys_todos_are_walked_once_a_day():
    book, line, _ = busy_book()
    give(book, line, 2)
    with patch.object(book, "owned", wraps=book.owned) as owned:
        assert all(is_chief(line, book) for _ in range(5))
    assert owned.call_count == len(EQUALS)
