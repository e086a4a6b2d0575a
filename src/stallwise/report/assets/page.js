const axis = { gridcolor: "#eef0f2", zerolinecolor: "#d1d5db", fixedrange: true };
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#374151" },
    colorway: palette,
    margin: { l: 8, r: 8, t: 8, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { bgcolor: "#1f2937", bordercolor: "#1f2937", font: { color: "#fff" }, namelength: -1 },
    xaxis: axis,
    yaxis: { ...axis, ticklabelstandoff: 6 },
  },
};
const dataOf = (card) => JSON.parse(card.querySelector("script").textContent);

for (const card of document.querySelectorAll(".card.chart")) {
  const figure = dataOf(card);
  const draw = () => {
    const isShown = (trace) => !trace.meta || card.querySelector(`[name="${trace.meta[0]}"]`).value === trace.meta[1];
    const layout = { ...structuredClone(figure.layout), template };
    Plotly.react(card.querySelector(".plot"), figure.data.filter(isShown), layout, { displayModeBar: false, responsive: true });
  };
  card.addEventListener("change", draw);
  draw();
}

for (const card of document.querySelectorAll(".card.picker")) {
  card.addEventListener("change", (event) => {
    card.querySelectorAll(".panel").forEach((panel, at) => (panel.hidden = at !== event.target.selectedIndex));
  });
}

for (const card of document.querySelectorAll(".card.sliders")) {
  const { values, answers } = dataOf(card);
  const show = () => {
    let place = 0;
    card.querySelectorAll("input").forEach((slider, at) => {
      slider.previousElementSibling.textContent = values[at][slider.value];
      place = place * values[at].length + Number(slider.value);
    });
    [...card.querySelector(".answer").children].forEach((part, at) => (part.textContent = answers[place][at]));
  };
  card.addEventListener("input", show);
  show();
}
