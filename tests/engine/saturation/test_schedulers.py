"""The back-off scheduler."""

import eggfold


class ConfiguredBackOff(eggfold.BackOff):
    """With 200 matches a rule is banned twice, for 2 and 4 iterations, before `match_limit` admits it."""

    match_limit = 50
    ban_length = 2


def test_back_off_increases_ban_length():
    scheduler = ConfiguredBackOff()
    selections = [scheduler.select(i, {"expansive": 200, "simple": 1}) for i in range(8)]
    assert all(selection["simple"] == 1 for selection in selections)
    assert [i for i, selection in enumerate(selections) if "expansive" in selection] == [6, 7]


def test_back_off_does_not_idle():
    scheduler = ConfiguredBackOff()
    assert [bool(scheduler.select(i, {"expansive": 200})) for i in range(3)] == [False, False, True]
