// The posterior of a true mean rating, on a scale from 0 to 1. analyses/ratings/posterior.py explains the method,
// and the SQL macro probability_better takes the same steps.

const stepsOf = (votes) => votes.map((_, at) => at / (votes.length - 1));
const total = (values) => values.reduce((sum, value) => sum + value, 0);

function momentsOf(votes) {
  const [steps, weight] = [stepsOf(votes), total(votes)];
  const mean = total(votes.map((vote, at) => vote * steps[at])) / weight;
  const variance = total(votes.map((vote, at) => vote * (steps[at] - mean) ** 2)) / weight / (weight + 1);
  return { mean, spread: Math.sqrt(Math.max(variance, 1e-15)) };
}

/** By the Gil-Pelaez integral, with t = sinh(v) and the midpoint rule. */
function probabilityBelow(votes, x) {
  if (x <= 0 || x >= 1) return Number(x >= 1);
  const gaps = stepsOf(votes).map((step) => step - x);
  const moment = (power) => total(votes.map((vote, at) => vote * gaps[at] ** power));
  const scale = Math.max(Math.sqrt(moment(2)), Math.abs(moment(1)), x, 1 - x);
  let integral = 0;
  for (let v = 1 / 16; v < 15; v += 1 / 8) {
    let [angle, logSize, turn] = [0, 0, 0];
    votes.forEach((vote, at) => {
      const scaled = (gaps[at] / scale) * Math.sinh(v);
      angle += vote * Math.atan(scaled);
      logSize += vote * Math.log1p(scaled ** 2);
      turn += (vote * scaled) / (1 + scaled ** 2);
    });
    // A wave that is too fast for the nodes adds up to nothing, and is faded out.
    const fading = 1 + Math.exp(3 * (Math.abs(turn) / 8 - Math.PI));
    integral += (Math.sin(angle) * Math.exp(-logSize / 2)) / fading / Math.tanh(v) / 8;
  }
  return 0.5 - integral / Math.PI;
}

/** That the first's true mean is above the second's, on a grid over the narrower posterior. */
function probabilityBetter(first, second) {
  const [{ mean, spread }] = [first, second].map(momentsOf).sort((a, b) => a.spread - b.spread);
  const grid = [0, ...Array.from({ length: 171 }, (_, at) => mean + spread * Math.sinh((at - 85) / 25)), 1];
  const [ofFirst, ofSecond] = [first, second].map((votes) => grid.map((x) => probabilityBelow(votes, x)));
  return total(grid.slice(1).map((_, at) => ((ofFirst[at + 1] - ofFirst[at]) * (ofSecond[at + 1] + ofSecond[at])) / 2));
}

/** Points of the density, with x on the rating scale. */
function densityOf(votes) {
  const { mean, spread } = momentsOf(votes);
  const [low, high] = [Math.max(mean - 5 * spread, 0), Math.min(mean + 5 * spread, 1)];
  const [points, width] = [60, (high - low) / 60];
  const below = Array.from({ length: points + 1 }, (_, at) => probabilityBelow(votes, low + at * width));
  return {
    x: below
      .slice(1)
      .map((_, at) => settings.scale.low + (low + (at + 0.5) * width) * (settings.scale.high - settings.scale.low)),
    y: below.slice(1).map((value, at) => Math.max(value - below[at], 0) / width),
  };
}
