// All that is known of one shop.

function trendCard(shop) {
  if (shop.probability_worse == null) return null;
  return card(
    "Trend",
    "figures",
    lead(
      trend(decimal)(shop.recent_rating, shop.earlier_rating),
      shop.is_declining ? badge("Declining", true) : badge("No clear fall"),
    ),
    note(
      `The mean rating before ${day(settings.recentDays.first)}, and from then to ${day(settings.recentDays.last)}. ` +
        "A user has one vote in each period.",
    ),
    facts([
      ["Votes", trend(count)(shop.recent_count, shop.earlier_count)],
      ["Chance of a real fall", chance(shop.probability_worse)],
      ["Order lines refunded", trend(share)(shop.recent_refund_rate, shop.earlier_refund_rate)],
      ["Order lines cancelled", trend(share)(shop.recent_cancellation_rate, shop.earlier_cancellation_rate)],
    ]),
  );
}

function neighborsCard(shop, details) {
  if (!("map" in settings.widgets)) return null;
  const neighbor = (entry) => referenceEntry("shop", entry.shop, `similarity ${decimal(entry.similarity)}`);
  const neighbors = entries("ol", details?.neighbors, neighbor);
  return card(
    "Segment and neighbors",
    "wide neighbors",
    el(
      "p",
      { class: "lead" },
      `This shop${segmentSentence(shop)} `,
      shop.map_x != null && el("a", { href: addressOf("map", { "map.shop": shop.shop_id }) }, "Show it on the map"),
    ),
    neighbors && [el("h3", {}, "Shops with the most similar buyers"), neighbors],
    !details && note("This file had no room for its neighbors."),
  );
}

const SHOP_LISTING_COLUMNS = [
  ["Listing", "listing"],
  ["On sale", "yes_no", "is_active"],
  ["Price", "money", "price"],
  ["Market price", "money", "market_price"],
  ["Against market", "position", "price_position"],
  ["Chance of a deal", "chance", "deal_probability"],
  ["Adjusted rating", "decimal", "adjusted_rating"],
  ["Purchases", "count", "purchase_count"],
];

async function shopCards(shop) {
  const listings = catalog.listing.rows.filter((listing) => listing.shop_id === shop.shop_id);
  const listingFacts = facts([
    ["On sale", count(shop.active_listing_count)],
    ["Median price", money(shop.median_price)],
    ["Share of prices above the market", share(shop.overpriced_share)],
    ["Share below", share(shop.underpriced_share)],
    ["Mean chance of a deal, on sale", chance(shop.mean_deal_probability)],
  ]);
  const salesFacts = facts([
    ["Purchases", count(shop.purchase_count)],
    ["Buyers", count(shop.buyer_count)],
    ...attentionFacts(shop),
  ]);
  return [
    card("Sales", "figures", lead(money(shop.revenue), "net revenue"), salesFacts),
    shop.listing_count > 0 &&
      card(
        "Catalogue",
        "figures",
        lead(count(shop.listing_count), shop.listing_count === 1 ? "listing" : "listings"),
        listingFacts,
      ),
    ratingCard("shop", shop),
    trendCard(shop),
    listCard("Listings", "listings", listings, "listing", SHOP_LISTING_COLUMNS, {
      total: shop.listing_count,
      sort: "-purchase_count",
    }),
    listings.length < shop.listing_count && missingDetails("all of its listings", shop.shop_id),
    neighborsCard(shop, await detailsOf("shop", shop)),
    await flaggedComments("shop", shop),
  ];
}

const shopPanel = recordPanel("shop", shopCards, (shop) => [shop.shop_name && shop.shop_id]);

/** The first screen of one shop's report. */
async function ownShopWidget(root) {
  fill(root, el("div", { class: "grid" }, await shopCards(catalog.shop.byId.get(settings.shopId))));
}
