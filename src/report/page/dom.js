// Building the document. A string is always a text node here, and never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return put(node, children);
}

function put(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Right-to-left text must not reorder what stands around it.
const own = (text) => html("bdi", {}, text);
const soft = (...children) => html("p", { class: "soft" }, children);
const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const columns = (...children) => html("div", { class: "columns" }, children);
const controls = (...children) => html("div", { class: "controls" }, children);
const labelled = (name, ...children) => html("label", {}, name, children);
const button = (kind, onclick, ...children) => html("button", { type: "button", class: kind, onclick }, children);
const joined = (parts, between) => parts.flatMap((part, at) => (at ? [between, part] : [part]));

const whole = (value) => Math.round(value).toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const fixed = (value) => (value == null ? "–" : value.toFixed(3).replace("-", "−"));
const percent = (share) => `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`;
const highest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const lowest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);

function chooser(id, names, chosen, choose) {
  const menu = html("select", { id, onchange: () => choose(menu.selectedIndex) }, names.map((name) => html("option", {}, name)));
  menu.selectedIndex = chosen;
  return menu;
}

const scrolling = (name, child) => html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": name }, child);

// Each field has a `name`, the `cell` of a row, and if it can be sorted by, a `key`.
function table(name, rows, fields) {
  const body = html("tbody");
  const show = (order) => put(body, order.map((row) => html("tr", {}, fields.map((field) => html("td", { class: field.kind }, field.cell(row))))));
  const heads = fields.map((field, at) => {
    const sort = () => {
      const sign = heads[at].getAttribute("aria-sort") === "descending" ? 1 : -1;
      heads.forEach((head) => head.removeAttribute("aria-sort"));
      heads[at].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      show([...rows].sort((a, b) => sign * (field.key(a) - field.key(b))));
    };
    return html("th", { scope: "col", class: field.kind }, field.key ? button(null, sort, field.name) : field.name);
  });
  show(rows);
  return scrolling(name, html("table", {}, html("thead", {}, html("tr", {}, heads)), body));
}

// For a control that vanishes when it is used, so that the keyboard keeps its place.
function moveFocusTo(node) {
  node.focus({ preventScroll: true });
  node.closest("section").scrollIntoView({ block: "nearest" });
}
