from tests.training.decisions import Case, fit


def test_a_sign_is_weighed_by_the_cases_that_have_it():
    cases = [Case("a", [["bias", "chief"]], True), Case("a", [["bias", "notice"]], False)] * 20
    weights = fit(cases)
    assert weights["chief"] > 0 > weights["notice"]
    assert fit(cases) == weights


def test_a_word_of_one_chat_gets_no_weight():
    cases = [Case("a", [["bias", "word 盘点"]], True), Case("b", [["bias"]], False)] * 20
    assert "word 盘点" not in fit(cases)
