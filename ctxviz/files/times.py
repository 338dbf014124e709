"""Times as logs and people write them, as Unix seconds. A time with no zone is taken as UTC."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise
from typing import Any, TypeVar

from ctxviz.files.loaded import Reading

T = TypeVar("T")

TIME_KEYS = (
    "timestamp",
    "created_at",
    "createdAt",
    "create_time",
    "start_time",
    "startTime",
    "time",
    "ts",
    "created",
)
_LATEST = 1e10  # the year 2286; a larger number is in milli-, micro- or nanoseconds
_DAY = 86_400
_SLIP = 3600  # seconds by which a clock may run back within one day
_SPREADSHEET_DAYS = (30_000, 70_000)  # Excel counts days from 1900
_SPREADSHEET_EPOCH = 25_569
_DAY_AND_MONTH = re.compile(r"(?<![\d./:-])(\d{1,2})([./-])(\d{1,2})\2\d{2,4}")
_NUMBER = re.compile(r"\d{1,20}(?:[.,]\d{1,20})?")


def seconds(value: Any) -> float | None:
    """A program's time: a count since 1970 in any unit, or ISO 8601."""
    if isinstance(value, str):
        if _NUMBER.fullmatch(value):
            return seconds(float(value.replace(",", ".")))
        try:
            return _unix(datetime.fromisoformat(value))
        except ValueError:
            return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e20:
        return None
    while value >= _LATEST:
        value /= 1000
    return float(value)


def written_times(texts: Sequence[str], reading: Reading) -> list[float | None]:
    """A person's times, read together: one 25/12 settles what 01/02 means."""
    dates = [found for text in texts if (found := _DAY_AND_MONTH.search(text))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    if not day_first and not any(int(date[3]) > 12 for date in dates):
        days = {(int(date[1]), int(date[3])) for date in dates}
        if len(days) > 1:
            reading.note(
                f"The times were left out, as a date such as {dates[0][0]} could have the day or the month "
                "first. Write dates as 2025-01-31 to keep them."
            )
            return [None] * len(texts)
        if any(one != other for one, other in days):
            reading.note(f"The date {dates[0][0]} was read with the month first.")
    times = _in_turn(texts, day_first)
    known = [time for time in times if time is not None]
    falls, rises = _falls_and_rises(known)
    if falls > rises and known[0] < _DAY:  # clock times, newest first
        times = _in_turn(texts[::-1], day_first)[::-1]
    reading.skip("timestamp", "that could not be read", sum(map(bool, map(str.strip, texts))) - len(known))
    return times


def _in_turn(texts: Sequence[str], day_first: bool) -> list[float | None]:
    """A time with no date is on the day of the one before, or on the next if the clock would run back."""
    times: list[float | None] = []
    day, last = datetime(1970, 1, 1), 0.0
    for text in texts:
        time = _written(text.strip(), day, day_first)
        if time is not None and time < last - _SLIP:
            time = _written(text.strip(), day + timedelta(1), day_first)
        if time is not None:
            last = time
            day = datetime.fromtimestamp(time - time % _DAY, UTC).replace(tzinfo=None)
        times.append(time)
    return times


def oldest_first(
    items: list[T],
    time_of: Callable[[T], float | None],
    reading: Reading,
    is_reply: Callable[[T], bool] = lambda _: False,
) -> list[T]:
    """Turn round what was saved newest first. A few times that are out of step change nothing."""
    times = [time for time in map(time_of, items) if time is not None]
    falls, rises = _falls_and_rises(times)
    if falls <= 2 * rises or 2 * len(times) <= len(items):
        return items
    reading.note("The file runs newest first, so it was put in order of time.")
    moments = [list(group) for _, group in groupby(items, time_of)][::-1]
    step = 1 if is_reply(moments[0][-1]) else -1  # a question and its reply may share a time, either way up
    return [item for moment in moments for item in moment[::step]]


def _falls_and_rises(times: Sequence[float]) -> tuple[int, int]:
    return sum(a > b for a, b in pairwise(times)), sum(a < b for a, b in pairwise(times))


def _written(text: str, day: datetime, day_first: bool) -> float | None:
    time = seconds(text)
    if time is not None and _NUMBER.fullmatch(text) and _SPREADSHEET_DAYS[0] < time < _SPREADSHEET_DAYS[1]:
        return round((time - _SPREADSHEET_EPOCH) * _DAY, 0)
    if time is not None or not 0 < len(text) < 60:
        return time
    from dateutil import parser  # slow to import, and programs' times do without it

    try:
        day_first = day_first and bool(_DAY_AND_MONTH.search(text))
        return _unix(parser.parse(text, default=day, dayfirst=day_first, tzinfos=lambda _, offset: offset))
    except (ValueError, ArithmeticError):
        return None


def _unix(moment: datetime) -> float | None:
    time = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return time if 0 <= time < _LATEST else None
