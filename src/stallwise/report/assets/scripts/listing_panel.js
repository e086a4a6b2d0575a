// All that is known of one listing.

const POSITIONS = {
  over: ["Above the market", true],
  under: ["Below the market", true],
  fair: ["In the market range", false],
};

const driverEntries = (drivers, written) =>
  entries("ul", drivers, ({ text, effect }) => [text, " ", badge(written(effect), effect < 0)]);

function priceCard(listing, details) {
  const position = listing.is_placeholder ? ["Looks like a placeholder", true] : POSITIONS[listing.price_position];
  const isUnjudged = !position && listing.price != null && listing.market_price != null;
  const drivers = driverEntries(details?.price_drivers, (amount) => (amount > 0 ? "+" : "") + money(amount));
  return card(
    "Price",
    "figures",
    lead(money(listing.price), position && badge(...position)),
    facts([
      ["Market price", money(listing.market_price)],
      [`Market range, ${settings.intervalName}`, moneyRange(listing.market_low, listing.market_high)],
      ["Suggested for this shop", money(listing.suggested_price)],
      [`Its ${settings.intervalName}`, moneyRange(listing.price_low, listing.price_high)],
      ["Seller pays shipping", yesNo(listing.seller_pays_shipping)],
    ]),
    isUnjudged && note("Too few listings are like it to judge its price."),
    drivers && [el("h3", {}, "Why this suggestion, against a typical listing"), drivers],
  );
}

function dealCard(listing, details) {
  if (listing.deal_probability == null) return null;
  const outcome =
    { 0: "No deal", 1: "A deal", null: "Not known yet" }[listing.known_outcome] ?? share(listing.known_outcome);
  const drivers = driverEntries(details?.deal_drivers, (effect) => `${signed(effect * 100, 1)} points`);
  return card(
    "Deal",
    "figures",
    lead(chance(listing.deal_probability), "chance of a deal"),
    settings.dealMeaning && note(`A deal is ${settings.dealMeaning}. The model did not know this listing's outcome.`),
    facts([
      ["Outcome", outcome],
      ["Price with the most expected revenue", listing.is_active && money(listing.best_price)],
      ["Chance at that price", listing.is_active && chance(listing.best_price_probability)],
    ]),
    listing.is_active &&
      listing.best_price_reason &&
      note(`No best price is given, since ${listing.best_price_reason}.`),
    drivers && [el("h3", {}, "What moved the chance most"), drivers],
  );
}

function descriptionCard(sentences) {
  if (!sentences) return null;
  const shown = ({ text, removed_as }) => [removed_as ? [el("s", {}, text), " ", badge(removed_as, true)] : text, " "];
  return card(
    "Description",
    "wide",
    sentences.some((sentence) => sentence.removed_as) &&
      note("Struck-out sentences were ignored in finding similar listings, for the reason after each."),
    el("p", { class: "description" }, sentences.map(shown)),
  );
}

function otherListingCards(details) {
  function priced({ listing }, ...more) {
    const price = money(referred("listing", listing).price);
    return referenceEntry("listing", listing, price && `price ${price}`, ...more);
  }
  const similar = (entry) =>
    priced(entry, `similarity ${decimal(entry.similarity)}`, entry.shared_words && `words in common: ${entry.shared_words}`);
  return [
    card("Similar listings", "figures", entries("ol", details.similar_listings, similar)),
    card(
      "People who liked it also liked",
      "figures",
      entries("ol", details.related_listings, (entry) => priced(entry)),
    ),
    card(
      "Bought together",
      "figures",
      entries("ol", details.bought_together, (entry) => priced(entry, counted(entry.order_count, "order"))),
    ),
  ];
}

async function listingCards(listing) {
  const details = await detailsOf("listing", listing);
  return [
    priceCard(listing, details),
    dealCard(listing, details),
    el(
      "div",
      { class: "column" },
      ratingCard("listing", listing),
      card("Activity", "", facts([["Purchases", count(listing.purchase_count)], ...attentionFacts(listing)])),
    ),
    details
      ? [descriptionCard(details.sentences), otherListingCards(details)]
      : missingDetails("its description, reasons and similar listings", listing.shop_id),
    await flaggedComments("listing", listing),
  ];
}

const listingPanel = recordPanel("listing", listingCards, (listing) => [
  listing.title && listing.listing_id,
  listing.shop_id != null && ["Shop: ", linkTo("shop", listing)],
  listing.category,
  listing.is_active != null && (listing.is_active ? "On sale" : "Not on sale"),
]);
