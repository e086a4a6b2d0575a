// Which of two listings or shops has the better true rating, and how surely.

const SIDES = ["first", "second"];
// From this probability up, the first word that applies.
const CERTAINTY = [
  [0.99, "almost certainly"],
  [0.95, "very likely"],
  [0.75, "probably"],
];

function verdict(kind, pair) {
  if (pair[0] === pair[1]) return el("strong", {}, `Pick two different ${kind}s.`);
  const forFirst = probabilityBetter(pair[0].posterior_votes, pair[1].posterior_votes);
  const [at, probability] = forFirst >= 0.5 ? [0, forFirst] : [1, 1 - forFirst];
  const certainty = CERTAINTY.find(([least]) => probability >= least)?.[1];
  return [
    el("strong", {}, certainty ? `The ${SIDES[at]} ${kind} is ${certainty} better.` : "Too close to call."),
    el("p", {}, `The chance that the ${SIDES[at]} has the higher true rating is ${chance(probability)}.`),
  ];
}

function comparisonWidget(root, { thing: kind }, id) {
  const state = stateOf(id);
  const mostRated = catalog[kind].rows
    .filter((row) => row.rating_count)
    .sort((a, b) => b.rating_count - a.rating_count);
  if (mostRated.length < 2) return void fill(root, note(`This file holds fewer than two rated ${kind}s.`));
  const asked = (side) => catalog[kind].byId.get(state.get(side));
  const pair = SIDES.map((side) => (asked(side)?.rating_count ? asked(side) : null));
  pair.forEach((row, at) => (pair[at] = row ?? mostRated.find((other) => !pair.includes(other))));
  const [answer, legend] = [el("div", { class: "answer", role: "status" }), el("ul", { class: "entries" })];
  const area = plotArea(`Where the true mean ratings of the two ${kind}s may lie`, 180);

  const pickers = SIDES.map((side, at) =>
    picker({
      label: `${capitalized(side)} ${kind}`,
      isLabelShown: true,
      find: (query) => search(query, [kind]).filter((match) => match.row.rating_count),
      restingText: () => nameOf(kind, pair[at]),
      onPick(_, row) {
        pair[at] = row;
        state.set({ first: idOf(kind, pair[0]), second: idOf(kind, pair[1]) });
        showAnswer();
        showCurves();
      },
    }),
  );

  function showAnswer() {
    fill(answer, verdict(kind, pair));
    const votes = (row) => `a mean of ${decimal(row.mean_rating)} from ${counted(row.rating_count, "vote")}`;
    fill(
      legend,
      pair.map((row, at) =>
        el(
          "li",
          { style: `--muted: ${settings.palette[at]}; list-style: '■ '` },
          `${capitalized(SIDES[at])}: `,
          linkTo(kind, row),
          el("small", {}, separated([captionOf(kind, row), votes(row)])),
        ),
      ),
    );
  }

  function showCurves() {
    const traces = pair.map((row) => ({
      ...densityOf(row.posterior_votes),
      mode: "lines",
      fill: "tozeroy",
      hoverinfo: "skip",
    }));
    return draw(area, traces, { showlegend: false, yaxis: { visible: false } });
  }

  const fields = el(
    "div",
    { class: "fields pair" },
    pickers.map((each) => each.element),
  );
  fill(root, fields, answer, legend, area, el("p", { class: "axis x" }, "True mean rating"));
  showAnswer();
  return showCurves;
}
