"""The demo's shops and listings, with the truth behind their prices and sales."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.special import expit

from stallwise.demo.life import live, relistings
from stallwise.demo.sampling import DAY, END, draw_within, ids, timestamps, words, zipf
from stallwise.numerics.arrays import Booleans, Floats, Integers

# On ln(price).
SHIPPING_EFFECT = 0.25
PRICE_NOISE = 0.35
YEARLY_TREND = 0.1
# Of one shop in 25.
DEAR_SHOP_MARKUP = 0.9


@dataclass(frozen=True)
class Catalog:
    """The listings, as the numbers from which purchases and ratings follow, and the tables to write."""

    shop: Integers
    # The department of the listing's shop: its buyers come from there.
    community: Integers
    style: Integers
    quality: Floats
    appeal: Floats
    price: Floats
    # The first sale, in seconds from the start. After END for a listing that has not sold.
    sold_at: Integers
    # The words that the listing's texts are about.
    slots: dict[str, np.ndarray]
    tables: dict[str, pa.Table]


def fill(templates: list[str], slots: dict[str, np.ndarray], rows: Integers) -> list[str]:
    columns = [values[rows].tolist() for values in slots.values()]
    return [
        template.format_map(dict(zip(slots, values, strict=True)))
        for template, *values in zip(templates, *columns, strict=True)
    ]


def is_slipping(shop: Integers) -> Booleans:
    """Whether the shop has lately let its buyers down."""
    return shop % 25 == 12


def make_catalog(random: np.random.Generator, shop_count: int, count: int) -> Catalog:
    categories = _categories(random)
    shop_community = np.arange(shop_count) % len(words()["departments"])
    shop_markups = np.where(np.arange(shop_count) % 25 == 24, DEAR_SHOP_MARKUP, 0.0)
    goods = _goods(random, categories, shop_community, count)
    listed_at = random.integers(END, size=count)
    # A relisting is the same thing at the same price, listed again later.
    original = relistings(random, listed_at)
    goods = {name: values[original] for name, values in goods.items()}

    shop, category = goods["shop"], goods["category"]
    market_price = np.exp(
        categories["intercept"][category]
        + SHIPPING_EFFECT * goods["pays_shipping"]
        + 0.6 * PRICE_NOISE * goods["size"]
        + YEARLY_TREND * (listed_at - END / 2) / (365 * DAY)
    )
    price = (market_price * np.exp(shop_markups[shop] + goods["markup"])).round(2)
    photos = random.integers(1, 9, count)
    deal_probability = expit(
        -0.2 - 2.5 * goods["markup"] + 0.25 * (photos - 4.5) + 1.2 * goods["is_wrapped"] - 1.5 * goods["is_flawed"]
    )
    life = live(random, listed_at, deal_probability, original)
    quality = random.normal(0, 0.4, shop_count)[shop] + random.normal(0, 0.4, count) - 0.4 * goods["is_flawed"]

    department = categories["department"][category]
    slots = _slots(random, department, categories["product"][category], goods["style"], goods["size"])
    policies = [
        " ".join(random.choice(words()["boilerplate"], n, replace=False)) for n in random.integers(4, size=shop_count)
    ]
    boilerplate = [policies[at] for at in shop]
    titles = fill(random.choice(words()["titles"], count).tolist(), slots, np.arange(count))
    descriptions = _descriptions(random, department, slots, goods["is_wrapped"], goods["is_flawed"], boilerplate)
    slots = {name: values[original] for name, values in slots.items()}
    listing_ids, shop_ids = ids("L", np.arange(count)), ids("S", np.arange(shop_count))
    tables = {
        "shops": {"shop_id": shop_ids, "name": _shop_names(random, shop_community)},
        "listings": {
            "listing_id": listing_ids,
            "shop_id": shop_ids.take(shop),
            "title": pa.array(titles).take(original),
            "category": categories["name"][category],
            "price": pa.array(price, mask=random.random(count) < 0.03),
            "currency": ["USD"] * count,
            "seller_pays_shipping": goods["pays_shipping"],
            "listed_at": timestamps(listed_at),
            "sold_at": timestamps(life.sold_at, life.sold_at > END),
            "is_active": life.is_active,
            "material": slots["material"],
            "size_cm": slots["size"],
            "photo_count": photos,
            "views": life.views,
            "stock": life.stock,
        },
        "descriptions": {"listing_id": listing_ids, "description": pa.array(descriptions).take(original)},
        "truth/shops": {
            "shop_id": shop_ids,
            "community": shop_community,
            "markup": shop_markups,
            "is_slipping": is_slipping(np.arange(shop_count)),
        },
        "truth/categories": {
            "category": categories["name"],
            "intercept": categories["intercept"],
            "slope": np.full(len(categories["name"]), SHIPPING_EFFECT),
        },
        "truth/listings": {
            "listing_id": listing_ids,
            "community": shop_community[shop],
            "style": goods["style"],
            "quality": quality,
            "deal_probability": deal_probability,
            "boilerplate": boilerplate,
            "market_price": market_price,
            "original_id": listing_ids.take(original),
            "is_one_off": life.is_one_off,
        },
    }
    # A one-off has no appeal after its sale.
    appeal = random.lognormal(0, 1.1, count) * ~life.is_one_off
    written = {name: pa.table(columns) for name, columns in tables.items()}
    return Catalog(shop, shop_community[shop], goods["style"], quality, appeal, price, life.sold_at, slots, written)


def _categories(random: np.random.Generator) -> dict[str, np.ndarray]:
    departments = words()["departments"]
    rows = [
        (number, f"{name}/{plural}", product)
        for number, (name, department) in enumerate(departments.items())
        for plural, product in department["products"].items()
    ]
    department, name, product = map(np.array, zip(*rows, strict=True))
    typical_prices = np.array([each["price"] for each in departments.values()])
    intercept = np.log(typical_prices)[department] + random.normal(0, 0.35, len(rows))
    return {"department": department, "name": name, "product": product, "intercept": intercept}


def _goods(
    random: np.random.Generator, categories: dict[str, np.ndarray], shop_community: Integers, count: int
) -> dict[str, np.ndarray]:
    """What each listing offers."""
    shop_size, intercepts = random.lognormal(0, 0.8, len(shop_community)), categories["intercept"]
    shop = random.choice(len(shop_community), count, p=shop_size / shop_size.sum())
    # One listing in ten lies outside its shop's own line.
    other_department = random.integers(len(words()["departments"]), size=count)
    department = np.where(random.random(count) < 0.9, shop_community[shop], other_department)
    category = draw_within(random, categories["department"], random.lognormal(0, 0.9, len(intercepts)), department)
    return {
        "shop": shop,
        "category": category,
        "style": random.integers(len(words()["styles"]), size=count),
        "size": random.normal(0, 1, count),
        # Dearer categories pay shipping more often, so a model that ignores category overstates its effect.
        "pays_shipping": random.random(count) < expit(1.2 * (intercepts[category] - intercepts.mean())),
        "markup": random.normal(0, 0.8 * PRICE_NOISE, count),
        "is_wrapped": random.random(count) < 0.25,
        "is_flawed": random.random(count) < 0.15,
    }


def _slots(
    random: np.random.Generator, department: Integers, product: np.ndarray, style: Integers, size: Floats
) -> dict[str, np.ndarray]:
    count = len(department)
    materials = np.array([each["materials"] for each in words()["departments"].values()])
    material = materials[department, zipf(random, materials.shape[1], count)]
    style_name = np.array(words()["styles"])[style]
    patterns = [
        "".join(parts[: 2 + at % 3]).title() for at, parts in enumerate(random.choice(words()["syllables"], (count, 4)))
    ]
    return {
        "product": product,
        "material": material,
        "Material": np.char.capitalize(material),
        "style": style_name,
        "Style": np.char.capitalize(style_name),
        "color": np.array(words()["colors"])[zipf(random, len(words()["colors"]), count)],
        "Pattern": np.array(patterns)[zipf(random, count, count)],
        "size": np.exp(3 + 0.3 * size).round().astype(int),
    }


def _descriptions(
    random: np.random.Generator,
    department: Integers,
    slots: dict[str, np.ndarray],
    is_wrapped: np.ndarray,
    is_flawed: np.ndarray,
    boilerplate: list[str],
) -> list[str]:
    count, vocabulary = len(department), words()
    sentences = [each["sentences"] for each in vocabulary["departments"].values()]
    openings = random.choice(vocabulary["openings"], count).tolist()
    picks = random.random((count, len(sentences[0]))) < 0.55
    is_html = random.random(count) < 0.2
    templates = []
    for row in range(count):
        parts = [
            openings[row],
            *(text for text, pick in zip(sentences[department[row]], picks[row], strict=True) if pick),
        ]
        parts += [vocabulary["selling_point"]] * int(is_wrapped[row]) + [vocabulary["flaw"]] * int(is_flawed[row])
        form = "<p>{}</p><p>{}</p>" if is_html[row] else "{} {}"
        templates.append(form.format(" ".join(parts), boilerplate[row]).strip())
    return fill(templates, slots, np.arange(count))


def _shop_names(random: np.random.Generator, community: Integers) -> list[str]:
    nouns = np.array([each["shop_words"] for each in words()["departments"].values()])
    parts = (
        random.choice(words()["shop_adjectives"], len(community)),
        nouns[community, random.integers(nouns.shape[1], size=len(community))],
        random.choice(words()["shop_suffixes"], len(community)),
    )
    return [" ".join(name) for name in zip(*parts, strict=True)]
