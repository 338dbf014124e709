"""A log on the desk says what really happened."""

from ctxviz import watch
from tests.desk.logs import RECORDED


def test_a_watched_detail_is_followed_through_gaps_clearings_and_summaries():
    replay = RECORDED.replay()

    def places(detail):
        return [watch.check(replay, request, detail).place for request in replay.requests]

    assert places("4711")[2:] == ["question", "history", "summary", None]
    assert places("decimal module")[3:] == ["question", "history", None]
    assert places("test_rounding")[2:4] == ["history", None]
    why = watch.check(replay, replay.requests[-1], "4711").why
    assert why.startswith("Said at turn 1, summarized at turn 3") and "The summary left it out" in why
    assert "by the log's app" in watch.check(replay, replay.requests[3], "test_rounding").why
