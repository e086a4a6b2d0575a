// Numbers and days as text, as report/wording.py writes them. Each gives null for null.

const orNull =
  (format) =>
  (value, ...more) =>
    value == null ? null : format(value, ...more);
const fixedFormat = memoized(
  (digits) => new Intl.NumberFormat("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);
const fixed = (value, digits) => fixedFormat(digits).format(value).replace("-", "−");

const count = orNull((value) => fixed(value, 0));
const decimal = orNull((value) => fixed(value, 2));
const signed = (value, digits) => (value > 0 ? "+" : "") + fixed(value, digits);
const change = orNull((value) => `${signed(value * 100, 0)}%`);
const yesNo = orNull((value) => (value ? "Yes" : "No"));

const money = orNull((amount) => {
  const size = Math.abs(amount);
  const digits =
    size > 0 && size < 0.1 ? +size.toPrecision(2) : fixed(size, size >= 1000 ? 0 : settings.money.decimals);
  return (amount < 0 ? "−" : "") + settings.money.prefix + digits;
});
const moneyRange = orNull((low, high) => `${money(low)} to ${money(high)}`);

const share = orNull((value) => {
  if (value > 0 && value < 0.0005) return "under 0.1%";
  if (value >= 0.9995 && value < 1) return "over 99.9%";
  return `${fixed(value * 100, (value > 0 && value < 0.095) || (value >= 0.99 && value < 1) ? 1 : 0)}%`;
});
/** A model is never certain, though its probability may round to 0 or 1. */
const chance = orNull((value) => share(Math.min(Math.max(value, 1e-9), 1 - 1e-9)));
const trend = (format) =>
  orNull((recent, earlier) => (earlier == null ? "" : `${format(earlier)} → `) + format(recent));

const dayFormat = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  timeZone: "UTC",
});
const day = orNull((date) => (Number.isNaN(Date.parse(date)) ? date : dayFormat.format(new Date(date))));

const plural = (thing) => (thing.endsWith("y") ? `${thing.slice(0, -1)}ies` : `${thing}s`);
const counted = (number, thing) => `${count(number)} ${number === 1 ? thing : plural(thing)}`;
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
