// One user's history, beside their recommendations and the reason for each.

const REASONS = {
  popularity: () => "Best seller",
  trending: () => "Trending",
  newest: () => "New on sale",
  buy_again: () => "Bought before",
  viewed: () => "Viewed before",
  similar_listing: (cause, action) => ["Like ", cause, `, which they ${action}`],
  liked_next: (cause, action) => ["Often follows ", cause, `, which they ${action}`],
};
const modelReason = (cause, action) => [`They ${action} `, cause];

function offerEntry({ listing, source, cause, action }) {
  const row = cause && referred("listing", cause);
  const cited = row && [linkTo("listing", row), row.title && ` (${row.listing_id})`];
  return referenceEntry("listing", listing, (REASONS[source] ?? modelReason)(cited, action));
}

function historyEntry({ listing, action, last_day, is_liked }) {
  return referenceEntry(
    "listing",
    listing,
    action + (last_day ? ` on ${day(last_day)}` : ""),
    !is_liked && "rated low or given back",
  );
}

async function userCards(user) {
  const details = await detailsOf("user", user);
  const { history, history_length: length, offers } = details ?? {};
  const cut =
    history?.length < length &&
    note(`${count(history.length)} of ${count(length)}: the latest, and those that a recommendation cites.`);
  return [
    details
      ? [
          card("History", "", cut, entries("ul", history, historyEntry)),
          card("Recommended", "", entries("ol", offers, offerEntry)),
        ]
      : missingDetails("their history and recommendations"),
    await flaggedComments("user", user),
  ];
}

const userPanel = recordPanel("user", userCards, () => []);
