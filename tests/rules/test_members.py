from rules.members import Member, Roster

ROSTER = Roster(
    [
        Member(1, "陈晨", aliases=("Al",)),
        Member(2, "陈晨"),
        Member(3, "陈晨曦", aliases=("曦",)),
        Member(4, "Al", left=True),
    ]
)


def named(text):
    return [[member.id for member in naming.members] for naming in ROSTER.find(text)]


def test_the_longest_name_wins_and_a_shared_name_gives_everyone_who_has_it():
    assert named("陈晨曦找陈晨") == [[3], [1, 2]]


def test_short_names_are_not_found_inside_other_words():
    assert named("final 晨曦") == []
    assert named("@曦 问一下al") == [[3], [1]]
