// The price by the formula, evaluated as the SQL macro price_what_if does, and the price by category.

const NEW_CATEGORY = "(a new category)";
const TRANSFORMS = { log: Math.log, log1p: Math.log1p, sqrt: Math.sqrt };

function factorValue(factor, given) {
  if (given === undefined) return factor.mean;
  if (factor.transform === "level") return factor.level_values[factor.levels.indexOf(given)];
  return TRANSFORMS[factor.transform]?.(Number(given)) ?? Number(given) ** factor.power;
}

/** A column that is not in the map `given` takes its mean, and its spread widens the interval. */
function predictPrice(terms, given) {
  const dot = (first, second) => first.reduce((sum, value, at) => sum + value * second[at], 0);
  const xs = terms.map((term) =>
    term.factors.reduce((product, each) => product * factorValue(each, given.get(each.attribute)), 1),
  );
  const omitted = terms.map(({ factors }) =>
    Number(factors.length > 0 && !factors.some((each) => given.has(each.attribute))),
  );
  const logPrice = dot(
    terms.map((term) => term.estimate),
    xs,
  );
  const variance =
    terms[0].sigma ** 2 +
    dot(
      terms.map((term) => dot(term.covariances, xs)),
      xs,
    ) +
    dot(
      terms.map((term) => dot(term.spreads, omitted)),
      omitted,
    );
  const margin = terms[0].t_value * Math.sqrt(variance);
  return [logPrice, logPrice - margin, logPrice + margin].map((value) => Math.max(Math.expm1(value), 0));
}

const usualRange = (field) => field.usual.join(" to ");

/** Of pairs of a value and a text. The first is selected unless `chosen` is another's value. */
const select = (choices, chosen) =>
  el(
    "select",
    {},
    choices.map(([value, text]) => el("option", { value, selected: String(value) === chosen ? "" : null }, text)),
  );

function whatIfControl(field, value) {
  if (field.choices) return select([["", "Any"], ...field.choices], value);
  return el("input", { type: "number", step: "any", value, placeholder: usualRange(field) });
}

const priceAnswer = (price, low, high) => [
  el("strong", { class: "price" }, money(price)),
  el("p", {}, `The ${settings.intervalName} for one such listing's price is ${moneyRange(low, high)}.`),
];

function whatIfWidget(root, { terms, fields }, id) {
  const state = stateOf(id);
  const controls = fields.map((field) => whatIfControl(field, state.get(field.attribute)));
  const answer = el("div", { class: "answer", role: "status" });

  function show() {
    const given = new Map(
      fields.map((field, at) => [field.attribute, controls[at].value]).filter(([, value]) => value !== ""),
    );
    const unreadable = fields.find((_, at) => controls[at].validity.badInput);
    const [price, low, high] = predictPrice(terms, given);
    const cautions = fields
      .filter(({ usual, attribute }) => usual && (given.get(attribute) < usual[0] || given.get(attribute) > usual[1]))
      .map((field) =>
        el("p", { class: "caution" }, `${field.label} is outside the usual ${usualRange(field)}, so this is a guess.`),
      );
    controls.forEach((control) => (control.ariaInvalid = control.validity.badInput));
    if (unreadable) fill(answer, el("strong", {}, `${unreadable.label} must be a number.`));
    else if (!(high < 1e15)) fill(answer, el("strong", {}, "The formula has no price for these numbers."), cautions);
    else fill(answer, priceAnswer(price, low, high), cautions);
  }

  function oninput() {
    state.set(Object.fromEntries(fields.map((field, at) => [field.attribute, controls[at].value])));
    show();
  }

  fill(
    root,
    answer,
    el(
      "div",
      { class: "fields", oninput },
      fields.map((field, at) => el("label", {}, field.label, controls[at])),
    ),
  );
  show();
}

async function categoryWhatIfWidget(root, { predictor }, id) {
  const [state, rows] = [stateOf(id), await rowsOf("category_predictions")];
  const distinct = (key) => [...new Set(rows.map((row) => row[key]))];
  const values = distinct("predictor_value");
  const valueText = (value) => (values.every((each) => each === 0 || each === 1) ? yesNo(value) : String(value));
  const category = select(
    distinct("category").map((name) => [name ?? NEW_CATEGORY, name ?? NEW_CATEGORY]),
    state.get("category"),
  );
  const value = select(
    values.map((each) => [each, valueText(each)]),
    state.get("value"),
  );
  const answer = el("div", { class: "answer", role: "status" });

  function show() {
    const row = rows.find(
      (each) =>
        (each.category ?? NEW_CATEGORY) === category.value && each.predictor_value === values[value.selectedIndex],
    );
    fill(answer, row ? priceAnswer(row.price, row.low, row.high) : "This file had no room for that price.");
  }

  function oninput() {
    state.set({ category: category.value, value: value.value });
    show();
  }

  const fields = [el("label", {}, "Category", category), values.length > 1 && el("label", {}, predictor, value)];
  fill(root, answer, el("div", { class: "fields pair", oninput }, fields));
  show();
}
