"""A marketplace with known market prices and a known demand curve, for the tests of stallwise.open."""

import numpy as np
import pandas as pd

TABLES = ("price_suggestions", "price_drivers", "deal_probabilities")
SETTINGS = {"dataset": "planted", "time_zone": "Asia/Tokyo", "listings_columns": {"title": "Name"}}
KINDS = {"Home/Lamps": ("lamp", 20), "Home/Chairs": ("chair", 60), "Tech/Cameras": ("camera", 900)}
BRANDS = {"Nike": 1.5, "Acme": 1.0, "O'Neil & Co": 0.7}
WORDS = ["red", "blue", "green", "small", "large", "oak", "steel", "t-shirt", "men's", "antique", "antiques", "plain"]
TODAY = pd.Timestamp("2026-06-30")


def chance(ratio):
    """Of a sale, at this ratio of the price to the market price."""
    return 0.85 / (1 + np.asarray(ratio) ** 5)


def market_price(rows):
    is_antique = rows.Name.str.contains("antique")
    return rows.category.map(lambda path: KINDS[path][1]) * rows.brand.map(BRANDS) * np.where(is_antique, 2, 1)


def listings(count=2500, seed=0):
    random = np.random.default_rng(seed)
    category, brand = random.choice(list(KINDS), count), random.choice(list(BRANDS), count)
    rows = pd.DataFrame(
        {
            "listing_id": [f"L{seed}-{number}" for number in range(count)],
            "shop_id": [f"S{number}" for number in random.integers(40, size=count)],
            "product_id": [f"P{number}" for number in random.integers(count // 3, size=count)],
            "Name": [" ".join([*random.choice(WORDS, 3, replace=False), KINDS[path][0]]) for path in category],
            "description": [f"By {name}, and in box {random.integers(500)}!" for name in brand],
            "category": category,
            "brand": brand,
            "weight_g": random.integers(5, 30, count) * 100,
            "seller_pays_shipping": random.integers(2, size=count),
            "listed_at": TODAY - pd.to_timedelta(random.integers(300 * 24, size=count), "h"),
            "currency": "USD",
        }
    )
    ratio = random.lognormal(0, 0.3, count)
    return rows.assign(
        price=(market_price(rows) * ratio).round(2), deal_outcome=1 * (random.random(count) < chance(ratio))
    )
