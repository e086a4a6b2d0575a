"""Days as numbers from 1970, as the macro day_number gives them."""

import math

from stallwise.runtime.database import Relation


def read_today(calendar: Relation) -> float:
    """From int_calendar. NaN where the listings have no dates. A model keeps it, and scores as of that day."""
    [(today,)] = calendar.select("today - date '1970-01-01'").fetchall()
    return math.nan if today is None else float(today)
