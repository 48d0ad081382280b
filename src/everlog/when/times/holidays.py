"""Rules for the dates of movable holidays. Their names are in each language's `words`."""

from datetime import date

from everlog.when.times.core import DAY, When, day_in, first_of
from everlog.when.times.dates import yearly


def floating(month: int, nth: int, weekday: int, days_later: int = 0) -> When:
    """The `nth` such weekday of the month, or with -1 the last."""

    def day_for(year: int) -> date:
        counted_from, weeks = (month, nth - 1) if nth > 0 else (month + 1, nth)
        earliest = first_of(year, counted_from) + 7 * weeks * DAY
        return earliest + ((weekday - earliest.weekday()) % 7 + days_later) * DAY

    return yearly(day_for)


def easter(days_later: int = 0) -> When:
    """Western Easter, by Gauss's rule."""

    def day_for(year: int) -> date:
        century, golden = year // 100, year % 19
        shift = 15 + (3 * century + 3) // 4 - (8 * century + 13) // 25
        moon = (19 * golden + shift) % 30
        full_moon = date(year, 3, 21) + (moon - (moon + golden // 11) // 29) * DAY
        return full_moon + (7 - full_moon.isoweekday() % 7 + days_later) * DAY

    return yearly(day_for)


def equinox(month: int) -> When:
    """The day in Japan, by a linear approximation that holds from 1980 to 2099."""
    in_1980 = {3: 20.8431, 9: 23.2488}[month]

    def day_for(year: int) -> date | None:
        return day_in(year, month, int(in_1980 + 0.242194 * (year - 1980)) - (year - 1980) // 4)

    return yearly(day_for)
