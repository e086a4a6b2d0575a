// A text field that offers matches as one types: the combobox of the ARIA authoring practices.

const OFFERED = 8;
let pickerCount = 0;

/**
 * `find` gives the matches of a query, and `onPick` gets one. With `onMore`, a last option shows them all. The field
 * reads `restingText()` whenever it is not being typed in, so it never names anything but what is picked.
 */
function picker({ label, isLabelShown, find, onPick, onMore, restingText = () => "" }) {
  const id = `picker_${++pickerCount}`;
  let choices = [];
  let active = 0;
  // A press on the list must not take the focus from the field, which would close it before the click.
  const list = el("ul", {
    id,
    role: "listbox",
    "aria-label": label,
    hidden: "",
    tabindex: -1,
    onmousedown: (event) => event.preventDefault(),
  });
  const input = el("input", {
    type: "text",
    role: "combobox",
    value: restingText(),
    placeholder: isLabelShown ? "Name or id" : label,
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": label,
    "aria-controls": id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    oninput: offer,
    onfocus: () => input.select(),
    onblur: rest,
    onkeydown,
  });

  function offer() {
    const query = input.value;
    const matches = find(query);
    choices = matches.slice(0, OFFERED).map(({ kind, row }) => ({
      content: [
        nameOf(kind, row),
        el("small", {}, [KINDS[kind].label, captionOf(kind, row)].filter(Boolean).join(" · ")),
      ],
      choose: () => onPick(kind, row),
    }));
    if (onMore && query.trim() && (matches.length > OFFERED || !matches.length)) {
      const text = matches.length
        ? `See all ${count(matches.length)} results`
        : "Nothing matches. See what this file holds";
      choices.push({ content: el("b", {}, text), choose: () => onMore(query) });
    }
    const rest = matches.length ? `${count(matches.length - OFFERED)} more. Type on to narrow them` : "Nothing matches";
    fill(
      list,
      choices.map((choice, at) =>
        el("li", { id: `${id}_${at}`, role: "option", onclick: () => pick(at) }, choice.content),
      ),
      !onMore &&
        (matches.length > OFFERED || !matches.length) &&
        el("li", { role: "option", "aria-disabled": "true" }, rest),
    );
    setOpen(Boolean(query.trim()));
    highlight(0);
  }

  function highlight(at) {
    active = at;
    choices.forEach((_, each) => (list.children[each].ariaSelected = each === at));
    if (choices.length) input.setAttribute("aria-activedescendant", `${id}_${at}`);
  }

  function setOpen(isOpen) {
    [list.hidden, input.ariaExpanded] = [!isOpen, isOpen];
    input.removeAttribute("aria-activedescendant");
  }

  function rest() {
    setOpen(false);
    input.value = restingText();
  }

  function pick(at) {
    choices[at].choose();
    rest();
  }

  function onkeydown(event) {
    if (event.isComposing || list.hidden) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") rest();
    else if (event.key === "Enter" && choices.length) pick(active);
    else if (step && choices.length) {
      highlight((active + step + choices.length) % choices.length);
      list.scrollTop = list.children[active].offsetTop - list.clientHeight / 2;
    } else return;
    event.preventDefault();
  }

  return {
    element: el("div", { class: "picker" }, isLabelShown ? el("label", {}, label, input) : input, list),
    input,
    rest,
  };
}
