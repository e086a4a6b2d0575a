from stallwise.report import charts
from stallwise.report.blocks import Action, Block, Column, Content, paged_list
from stallwise.report.marts import Marts
from stallwise.report.packing import source
from stallwise.report.sections.price_models import diagnostics
from stallwise.report.sections.what_if import category_what_if, what_if
from stallwise.report.wording import noun, percent, short
from stallwise.runtime.database import literal

LEAST_COMPARED_LISTINGS = 10
_ON_SALE = """
    from (from price_suggestions where is_active and {condition}) as prices
    left join (select listing_id, title, category, shop_id from listing_overview) using (listing_id)
    left join (select shop_id, shop_name from shop_scorecards) using (shop_id)
"""
_NAMES = "listing_id, title, category, shop_id, shop_name, price"


def content(marts: Marts) -> Content:
    actions = []
    if marts.has("price_suggestions"):
        actions = [_mispriced(marts, "over"), _mispriced(marts, "under"), _placeholders(marts)]
    lists: list[Block] = [each.work_list for each in actions if each.count or each.work_list.id != "placeholders"]
    blocks = [*lists, *what_if(marts), *category_what_if(marts), *_categories(marts), *_distribution(marts)]
    return Content(_findings(marts), blocks, actions, diagnostics(marts))


def _findings(marts: Marts) -> list[str]:
    findings = []
    usual = marts.one("""
        select median(price) filter (not is_placeholder) as price,
            median(abs(price / market_price - 1)) filter (price_position is not null) as gap
        from price_suggestions
    """)
    if usual["price"] is not None:
        findings.append(f"The median price is {marts.money(usual['price'])}.")
    if usual["gap"] is not None:
        findings.append(
            "The market price is what other shops ask for such a listing, and the median gap to it is "
            f"{percent(usual['gap'])}."
        )
    if marts.has("category_prices"):
        ends = marts.one(
            f"""
            select max_by(category, typical_price) as dear, max(typical_price) as high,
                min_by(category, typical_price) as cheap, min(typical_price) as low
            from category_prices where model = ? and listing_count >= {LEAST_COMPARED_LISTINGS}
            """,
            marts.chosen("prices"),
        )
        if ends["dear"] != ends["cheap"]:
            findings.append(
                f"Among categories with {LEAST_COMPARED_LISTINGS} or more listings, the typical price runs from "
                f"{marts.money(ends['low'])} in {short(ends['cheap'])} to {marts.money(ends['high'])} in "
                f"{short(ends['dear'])}."
            )
    return findings


def _name_columns(marts: Marts) -> list[Column]:
    has_shops = marts.audience.shop_id is None and marts.has("shop_scorecards")
    return [Column("Listing", "listing"), *[Column("Shop", "shop")] * has_shops, Column("Price", "money", "price")]


def _mispriced(marts: Marts, position: str) -> Action:
    side, order = ("above", "desc") if position == "over" else ("below", "asc")
    query = f"""
        select {_NAMES}, estimate(market_price) as market_price, estimate(market_low) as market_low,
            estimate(market_high) as market_high, round(price / prices.market_price - 1, 4) as against_market
        {_ON_SALE.format(condition=f"price_position = '{position}'")}
        order by price / prices.market_price {order}, listing_id
    """
    rows = source(marts, f"{position}priced", query, weight=2)
    columns = [
        *_name_columns(marts),
        Column("Market price", "money", "market_price"),
        Column("Against market", "change", "against_market"),
        Column("Market range", "range", "market_low market_high"),
    ]
    note = (
        f"On sale, and priced {side} the market range: the {marts.interval_name} of what other shops ask for such a "
        "listing. The data may not show what makes a listing special, so look before you act."
    )
    sort, title = "-" * (position == "over") + "against_market", f"{position.capitalize()}priced listings"
    work_list = paged_list(rows, columns, "listing", sort, title=title, note=note)
    return Action(rows.total, f"{noun(rows.total, 'listing is', 'listings are')} priced {side} the market", work_list)


def _placeholders(marts: Marts) -> Action:
    query = f"""
        select {_NAMES}, estimate(market_price) as market_price
        {_ON_SALE.format(condition="is_placeholder")} order by price desc, listing_id
    """
    rows = source(marts, "placeholders", query)
    columns = [*_name_columns(marts), Column("Market price", "money", "market_price")]
    note = "On sale at zero, or at a price too far from the category's to be real. They are in neither list above."
    work_list = paged_list(rows, columns, "listing", title="Placeholder prices", note=note)
    text = noun(rows.total, "price looks like a placeholder", "prices look like placeholders")
    return Action(rows.total, text, work_list)


def _distribution(marts: Marts) -> list[Block]:
    """In bins of equal width on a logarithmic scale, with the empty ones between."""
    bins = marts.rows("""
        with counts as (
            select seller_pays_shipping as pays, round(ln(price) * 5)::integer as bin, count(*) as listing_count
            from listing_overview anti join (from price_suggestions where is_placeholder) using (listing_id)
            where price > 0 group by all
        )
        select pays, list(exp(bin / 5) order by bin) as x, list(coalesce(listing_count, 0) order by bin) as y
        from (select distinct pays from counts)
        cross join (select unnest(range(min(bin) - 1, max(bin) + 2)) as bin from counts)
        left join (select pays as payer, bin as counted_bin, listing_count from counts)
            on pays is not distinct from payer and bin = counted_bin
        group by pays order by pays desc nulls last
    """)
    if not bins:
        return []
    names = {True: "Seller pays shipping", False: "Buyer pays", None: "Not stated"}
    hover = "%{y:,} near %{x:,.3~r}<extra></extra>"
    traces = [charts.line(names[row["pays"]], row["x"], row["y"], fill="tozeroy", hovertemplate=hover) for row in bins]
    layout = {"xaxis": charts.log_axis(bins[0]["x"]), "showlegend": len(traces) > 1}
    title, currency = "The spread of prices", marts.summary["currency"]
    return [charts.chart(traces, f"Price in {currency}" if currency else "Price", "Listings", layout, title=title)]


def _categories(marts: Marts) -> list[Block]:
    if not marts.has("category_prices"):
        return []
    query = f"""
        select category, listing_count, estimate(typical_price) as typical_price,
            estimate(typical_low) as typical_low, estimate(typical_high) as typical_high
        from category_prices where model = {literal(marts.chosen("prices"))} order by listing_count desc, category
    """
    columns = [
        Column("Category", "text", "category"),
        Column("Priced listings", "count", "listing_count"),
        Column("Typical price", "money", "typical_price"),
        Column(marts.interval_name.capitalize(), "range", "typical_low typical_high"),
    ]
    note = "The interval is for the category's typical price. Single listings vary far more."
    return [paged_list(source(marts, "categories", query), columns, "category", title="Category prices", note=note)]
