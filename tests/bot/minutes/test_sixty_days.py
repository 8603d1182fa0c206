from tests.benchmarks.sixty_days import longest, simulate


def test_after_sixty_days_the_post_and_the_prompt_are_no_longer_than_in_week_two():
    days = simulate(with_model=True)
    early, late = longest(days, 2), longest(days, -1)

    assert late.open_todos > 3 * early.open_todos
    assert late.post <= early.post
    assert late.prompt <= early.prompt
