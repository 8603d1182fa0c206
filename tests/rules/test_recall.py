from rules.ledger import Key, Kind
from rules.recall import recalled

WORDINGS = {Key(Kind.QUESTION, 1): "差旅报销在哪里提交", Key(Kind.TODO, 2): "整理展会客户名单"}


def test_talk_recalls_only_the_items_that_it_repeats():
    assert recalled(["早", "请问差旅報銷怎么提交呀"], WORDINGS, 5) == [Key(Kind.QUESTION, 1)]


def test_words_scattered_over_unrelated_messages_recall_nothing():
    assert recalled(["整理一下桌子", "客户到了", "名单呢"], WORDINGS, 5) == []
