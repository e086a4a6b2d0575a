"""What moves the chance of a deal, and which way."""

from stallwise.report.blocks import Bars, Block, Table
from stallwise.report.marts import Marts
from stallwise.report.wording import signed

MOST_DRIVERS, MOST_VALUES, MOST_WORDS, LEAST_LISTINGS = 8, 3, 6, 3
NONE = "No value stands out"

# A bare number or a single letter tells a reader nothing.
WORDS = r"(from deal_drivers where regexp_matches(word, '\pL') and strlen(word) > 1)"
# For a column, deal_drivers has only the size of the effect. Its direction is in the listings' own drivers.
DIRECTIONS = f"""
    with effects as (
        select driver, value, effect > 0 as raises, count(*) as listing_count, sum(abs(effect)) as total
        from listing_deal_drivers where driver not in ('shop', 'title', 'description') group by all
    ),

    numeric as (
        select driver from effects
        where driver not in ('category', 'weekday', 'month', 'hour')
            and driver not in (select attribute from listing_attributes where kind = 'label')
        group by driver having count(value) = count(try_cast(value as double))
    ),

    -- The central four fifths of the numbers, among the listings for which the driver points one way.
    spans as (
        select driver, raises, concat_ws(' to ', low, nullif(high, low))
        from (
            select driver, raises,
                driver_value(driver, min_by(value, number) filter (share >= 0.1)) as low,
                driver_value(driver, min_by(value, number) filter (share >= 0.9)) as high
            from (
                select *, try_cast(value as double) as number,
                    sum(listing_count) over (partition by driver, raises order by number)
                    / sum(listing_count) over (partition by driver, raises) as share
                from effects semi join numeric using (driver) where value is not null
            )
            group by driver, raises having sum(listing_count) >= {LEAST_LISTINGS}
        )
    ),

    sides (driver, raises, text) as (
        from spans
        union all
        select driver, raises, array_to_string(
            list(driver_value(driver, value) order by total / sqrt(listing_count) desc, value)[:{MOST_VALUES}],
            '; '
        )
        from effects anti join numeric using (driver) where listing_count >= {LEAST_LISTINGS} group by driver, raises
        union all
        select driver, effect > 0,
            array_to_string(list(driver_value(driver, word) order by rank)[:{MOST_VALUES}], '; ')
        from {WORDS} group by all
        union all
        values ('shop', true, 'Shops with more deals than others'), ('shop', false, 'Shops with fewer')
    )

    select driver_name(driver) as name, effect,
        any_value(text) filter (raises) as raised_by, any_value(text) filter (not raises) as lowered_by
    from deal_drivers left join sides using (driver) where word is null
    group by driver, effect, rank order by rank
"""


def drivers(marts: Marts) -> list[Block]:
    found = marts.rows(DIRECTIONS)
    rows = [
        [row["name"], f"±{row['effect'] * 100:.1f} points", row["raised_by"] or NONE, row["lowered_by"] or NONE]
        for row in found[:MOST_DRIVERS]
    ]
    if not rows:
        return []
    note = (
        "The effect is how far it moves a listing's chance on average, in percentage points. Beside it are the values "
        "at which it mostly does. These are associations, not proven causes."
    )
    note += f" These are the {len(rows)} largest of {len(found)}." * (len(found) > len(rows))
    headers = ["Driver", ">Effect", "▲ Raises the chance", "▼ Lowers the chance"]
    return [
        Table(id="drivers", title="What makes a deal likelier", headers=headers, rows=rows, note=note, is_wide=True)
    ]


def telling_words(marts: Marts) -> list[Block]:
    found = marts.rows(f"""
        select word, driver, effect from {WORDS}
        qualify row_number() over (partition by effect > 0 order by rank) <= {MOST_WORDS} order by effect desc, word
    """)
    rows = [
        (f"“{row['word']}” in the {row['driver']}", row["effect"], signed(row["effect"] * 100, ".1f")) for row in found
    ]
    note = "The usual change in the chance of a deal, in percentage points."
    return [Bars(title="Words that help and hurt", rows=rows, note=note)] if rows else []
