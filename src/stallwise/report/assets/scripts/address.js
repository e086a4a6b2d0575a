// The address holds the place and the state of every control, as #place?name=value. Controls and results are both
// drawn from it, so they agree after Back, after a reload, and for whoever is sent the address.

function readAddress() {
  const [place, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { place: place || "overview", values: new URLSearchParams(query) };
}

function addressOf(place, values = {}) {
  const query = new URLSearchParams(values).toString();
  return `#${place}${query && "?"}${query}`;
}

/** One widget's part of the address. Setting it adds no step to the history, and an empty value is dropped. */
function stateOf(widgetId) {
  return {
    get: (name) => readAddress().values.get(`${widgetId}.${name}`) ?? "",
    set(changes) {
      const { place, values } = readAddress();
      for (const [name, value] of Object.entries(changes)) {
        if (value === "") values.delete(`${widgetId}.${name}`);
        else values.set(`${widgetId}.${name}`, value);
      }
      history.replaceState(history.state, "", addressOf(place, values));
    },
  };
}

/** For Back, since the page is too short to be scrolled until its widgets have been drawn again. */
function rememberScroll() {
  history.replaceState({ scrollY }, "");
}

function goTo(address) {
  rememberScroll();
  location.hash = address;
}
