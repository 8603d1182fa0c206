import pytest

from bot.evaluation.scores import Failure, Scores, Share, score


def todo(task="发报价单", evidence=("m1",), **fields):
    return {"task": task, "owner": "马骁", "due": None, "status": "open", "evidence": list(evidence), **fields}


def gold_todo(key="报价单", **fields):
    return todo(key=[key], **fields)


def todos(found, gold):
    return score({"todos": found}, {"todos": gold})


def test_a_pair_needs_shared_evidence_and_a_key_word():
    scores = todos([todo(), todo(evidence=["m9"]), todo("订场地", ["m2"])], [gold_todo(), gold_todo(evidence=["m2"])])
    assert (scores.todo_precision, scores.todo_recall) == (Share(1, 3), Share(1, 2))
    assert scores.figures()["todo F1"] == pytest.approx(0.4)
    assert [failure.kind for failure in scores.failures] == ["missed todo", "extra todo", "extra todo"]


def test_a_doubled_todo_pairs_once():
    assert todos([todo(), todo()], [gold_todo()]).todo_precision == Share(1, 2)


def test_pairing_finds_the_most_pairs_whatever_the_order():
    scores = todos([todo("发报价单和合同"), todo("发报价单")], [gold_todo(), gold_todo("合同")])
    assert scores.todo_recall == Share(2, 2)


def test_one_task_for_two_people_pairs_by_owner():
    assert todos([todo(owner="周岚"), todo()], [gold_todo(), gold_todo(owner="周岚")]).owner == Share(2, 2)


@pytest.mark.parametrize("found", [[], [todo(owner="周岚")]])
def test_an_optional_todo_is_neither_missed_nor_wrong(found):
    assert todos(found, [gold_todo(optional=True)]) == Scores()


def test_an_optional_todo_does_not_take_a_required_ones_partner():
    assert todos([todo()], [gold_todo(optional=True), gold_todo()]).todo_recall == Share(1, 1)


@pytest.mark.parametrize(
    ("found", "gold", "right"),
    [
        ("2026-06-05T18:00", "2026-06-05", 1),
        ("2026-06-05", "2026-06-05T18:00", 0),
        ("2026-06-05T17:00", "2026-06-05T18:00", 0),
        ("2026-06-05", None, 0),
        (None, "2026-06-05", 0),
        (None, None, 1),
    ],
)
def test_due_is_compared_by_minute_only_where_gold_has_one(found, gold, right):
    assert todos([todo(due=found)], [gold_todo(due=gold)]).due == Share(right, 1)


def test_a_wrong_field_is_listed_with_both_values_and_its_chat():
    scores = score({"todos": [todo(status="done")]}, {"todos": [gold_todo()]}, "sales")
    assert scores.failures == (Failure("wrong status", "发报价单: done, not open", ("m1",), "sales"),)


def test_decisions_pair_like_todos():
    decision = {"text": "试用期改为21天", "key": ["21天"], "evidence": ["m3"]}
    scores = score({"decisions": [decision, {"text": "试用期14天", "evidence": ["m3"]}]}, {"decisions": [decision]})
    assert scores.figures()["decision F1"] == pytest.approx(2 / 3)


def test_a_conflict_must_cite_two_of_the_evidence():
    def conflicts(*cited):
        return {"conflicts": [{"text": "金额", "evidence": ids.split()} for ids in cited]}

    scores = score(conflicts("m1 m2", "m4 m9", "m2 m3"), conflicts("m1 m2 m3", "m4 m5"))
    assert (scores.conflict_recall, scores.conflict_precision) == (Share(1, 2), Share(1, 3))


def test_merges_count_only_repeated_questions_and_distinct_pairs():
    def questions(*asked):
        return [{"text": "在哪", "asked": ids.split()} for ids in asked]

    minutes = {"questions": questions("m1 m2", "m4", "m5 m6"), "duplicates": [["m7", "m8", "m9"]]}
    gold = {"questions": questions("m1 m2 m3", "m4 m5", "m6"), "distinct": [["m5", "m6"], ["m7", "m9"], ["m1", "m4"]]}
    scores = score(minutes, gold)
    assert (scores.merge_recall, scores.wrong_merges) == (Share(1, 2), 2)


def test_scores_add_up_as_counts_not_as_averages():
    total = sum([todos([todo()], [gold_todo()]), todos([], [gold_todo()] * 3)], Scores())
    assert total.figures()["todo recall"] == 0.25
    assert total.figures()["conflict recall"] is None
    assert len(total.failures) == 3


def test_partial_gold_judges_only_what_it_states():
    rejected = [{"kind": "todo", "text": "订场地", "key": ["场地"], "evidence": ["m2"]}]
    gold = {
        "partial": True,
        "todos": [{"task": "发报价单", "key": ["报价单"], "evidence": ["m1"]}],
        "rejected": rejected,
    }
    found = [todo(), todo("订场地", ["m2"]), todo("买咖啡", ["m3"])]
    scores = score({"todos": found, "conflicts": [{"text": "对不上", "evidence": ["m1", "m2"]}]}, gold)
    assert scores.failures == (Failure("extra todo", "订场地", ("m2",)),)
    assert (scores.todo_precision, scores.owner, scores.conflict_precision) == (Share(1, 2), Share(), Share())
