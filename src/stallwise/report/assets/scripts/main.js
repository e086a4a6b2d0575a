// Shows the section or the panel that the address names.

// Each fills its element. One with a chart returns a function that draws it, once the page has its layout.
const WIDGETS = {
  list: listWidget,
  chart: chartWidget,
  whatIf: whatIfWidget,
  categoryWhatIf: categoryWhatIfWidget,
  comparison: comparisonWidget,
  map: mapWidget,
  ownShop: ownShopWidget,
};
const PANELS = new Map(
  Object.entries({ listing: listingPanel, shop: shopPanel, user: userPanel, search: searchPanel }),
);
const reportTitle = document.title;
let visitCount = 0;

/** Returns the section, and within it the card that the address may name. */
function revealPlace() {
  const { place } = readAddress();
  const target = document.getElementById(PANELS.has(place) ? "panel" : place);
  const section = (place !== "panel" && target?.closest("main > section")) || document.getElementById("overview");
  for (const each of document.querySelectorAll("main > section")) each.hidden = each !== section;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${section.id}` ? "page" : null;
    if (link.ariaCurrent) link.parentElement.scrollLeft = link.offsetLeft - (innerWidth - link.offsetWidth) / 2;
  }
  return [section, target !== section && section.contains(target) ? target : null];
}

function mountWidget(root) {
  const { id } = root.closest("[id]");
  drawnPlots(root).forEach((area) => Plotly.purge(area));
  return WIDGETS[root.dataset.script](root, settings.widgets[id], id);
}

async function visit({ movesFocus }) {
  const number = ++visitCount;
  const { place, values } = readAddress();
  const main = document.querySelector("main");
  main.ariaBusy = true;
  const content = await PANELS.get(place)?.(values);
  if (number !== visitCount) return;
  fill(document.getElementById("panel"), content);
  const [section, card] = revealPlace();
  const drawings = await Promise.all([...section.querySelectorAll("[data-script]")].map(mountWidget));
  if (number !== visitCount) return;

  document.title =
    section.id === "overview" ? reportTitle : `${section.querySelector("h1").textContent} · ${reportTitle}`;
  if (movesFocus) (card ?? section).querySelector("h1, h2")?.focus({ preventScroll: true });
  if (card && !history.state) card.scrollIntoView();
  else scrollTo(0, history.state?.scrollY ?? 0);
  // Lets the browser show the text before Plotly takes its time.
  await new Promise((resolve) => setTimeout(resolve));
  for (const drawing of drawings) if (number === visitCount) await drawing?.();
  if (number === visitCount) main.ariaBusy = false;
}

function addFinder() {
  const kinds = Object.keys(KINDS).filter((kind) => catalog[kind].rows.length);
  if (!kinds.length) return;
  const names = ["listing", "shop", "user"].filter(
    (kind) => kinds.includes(kind) && (kind !== "shop" || settings.shopId == null),
  );
  const { element, input } = picker({
    label: `Find a ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names.length ? names : kinds)}`,
    find: search,
    onPick: (kind, row) => goTo(addressOf(kind, { id: idOf(kind, row) })),
    onMore: (query) => goTo(addressOf("search", { q: query })),
  });
  fill(document.getElementById("finder"), element);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    event.preventDefault();
    input.focus();
  });
  kinds.forEach((kind) => searchIndex(kind));
}

async function start() {
  await loadData();
  addFinder();
  addEventListener("popstate", () => visit({ movesFocus: true }));
  addEventListener("click", (event) => event.target.closest("a[href^='#']") && rememberScroll());
  addEventListener("scrollend", () => document.querySelector("main").ariaBusy === "true" || rememberScroll());
  await visit({ movesFocus: false });
}

// A browser that cannot unpack the data gets the page as it is without scripts.
if ("DecompressionStream" in window) {
  document.documentElement.classList.add("scripted");
  document.getElementById("no_scripts").remove();
  history.scrollRestoration = "manual";
  revealPlace();
  addEventListener("DOMContentLoaded", start);
}
