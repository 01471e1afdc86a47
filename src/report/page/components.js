// The page of LSA, of PCA, or of precomputed vectors' principal components.

const COLOURS = 10;
const { variances, sides, documents, isCentred } = data.own;
const axisCount = documents[0].place.length;
// LSA's first component mostly follows how ordinary a document is.
const state = { axes: !isCentred && axisCount > 2 ? [1, 2] : [0, Math.min(1, axisCount - 1)], chosen: null, group: null };

const sizes = new Map();
for (const { group } of documents) if (group) sizes.set(group, (sizes.get(group) ?? 0) + 1);
const groupNames = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, 60);

function colourOf(group) {
  const rank = groupNames.indexOf(group);
  if (state.group != null) return group === state.group ? `var(--c${rank < COLOURS ? rank : 1})` : "var(--rule)";
  return sizes.size === 0 ? "var(--c0)" : rank >= 0 && rank < COLOURS ? `var(--c${rank})` : "var(--soft)";
}

let [points, ring] = [[], null];
const answer = html("div", { id: "chosen", class: "answer", role: "status" });
const [legend, meanings] = [html("div", { id: "groups" }), html("div")];
const wordsOf = (words) => joined(words.map(own), ", ");

const map = responsive((width) => {
  const axis = (component) => ({
    range: extent(documents.map(({ place }) => place[component]), 0.03),
    name: `Component ${component} (${percent(variances[component])})`,
  });
  const chart = frame(width, Math.min(560, width + 40), "The documents", axis(state.axes[0]), axis(state.axes[1]), ({ across, up }) => {
    points = documents.map(({ place }) => [across(place[state.axes[0]]), up(place[state.axes[1]])]);
    const order = [...documents.keys()].sort((a, b) => (documents[a].group === state.group) - (documents[b].group === state.group));
    const r = documents.length > 500 ? 2.4 : 4;
    ring = svg("circle", { class: "ring" });
    return [order.map((at) => svg("circle", { cx: points[at][0], cy: points[at][1], r, opacity: 0.75, style: `fill:${colourOf(documents[at].group)}` })), ring];
  });
  chart.classList.add("cloud");
  chart.addEventListener("click", (event) => {
    const { left, top } = chart.getBoundingClientRect();
    const gaps = points.map(([x, y]) => Math.hypot(left + x - event.clientX, top + y - event.clientY));
    choose(gaps.indexOf(lowest(gaps)));
  });
  choose(state.chosen);
  return chart;
});
walkByKeys(map, "The map of documents", () => points, () => state.chosen, choose);

function choose(at) {
  state.chosen = at;
  if (at == null) return put(answer, soft("Pick a point to see its document."));
  const { id, group, opening } = documents[at];
  fill(ring, { cx: points[at][0], cy: points[at][1], r: 7 }, []);
  put(answer, soft(html("strong", {}, own(id)), group ? [" · ", own(group)] : null), opening && html("p", { dir: "auto" }, opening));
}

function show() {
  const ends = (component, [low, high]) => joined([[high, 0], [low, 1]].filter(([, side]) => sides[component][side].length)
    .map(([name, side]) => [html("strong", {}, `${name}: `), wordsOf(sides[component][side].slice(0, 5))]), " · ");
  put(meanings, soft(ends(state.axes[0], ["Left", "Right"])), soft(ends(state.axes[1], ["Down", "Up"])));
  [...legend.children].forEach((chip, at) => {
    chip.setAttribute("aria-pressed", groupNames[at] === state.group);
    chip.firstChild.style.background = colourOf(groupNames[at]);
  });
  map.redraw();
}

const toggle = (group) => () => { state.group = state.group === group ? null : group; show(); };
put(legend, groupNames.map((group) => button("chip", toggle(group), html("span", { class: "swatch" }), own(group))));
const axisMenu = (id, at) => chooser(id, [...Array(axisCount).keys()].map((component) => `Component ${component}`), state.axes[at],
  (component) => { state.axes[at] = component; show(); });
let sum = 0;
const sums = variances.map((share, at) => [at + 1, (sum += share)]);

showPage(
  section("Map of documents",
    soft(documents.length < data.own.all ? `A sample of ${whole(documents.length)} of ${counted(data.own.all, "document")}. ` : "",
      sizes.size > 0 && ["Colours are by ", own(data.own.column), sizes.size > COLOURS ? `, for its ${COLOURS} commonest values` : "", "; pick any to see it alone."]),
    controls(labelled("Across", axisMenu("across", 0)), labelled("Up", axisMenu("up", 1))), legend, map, meanings, answer),
  columns(
    section("Explained variance", soft(`Each component's share of ${data.own.varianceOf} variance.`),
      columnChart("Explained variance by component", variances, [-0.5, 1], { name: "Component", isWhole: true }, { name: "Share of the variance", format: percentTick },
        (at) => `Component ${at}: ${percent(variances[at])}`)),
    section("Explained variance in all", soft(`All ${counted(variances.length, "dimension")} explain ${percent(sum)}.`),
      lineChart("Explained variance by the number of dimensions", sums, { name: "Dimensions", isWhole: true }, { name: "Share of the variance", format: percentTick, range: [0, 1.05 * sum || 1] }))),
  section(sides.length < variances.length ? `The first ${sides.length} components` : "Components", table("Components", [...sides.keys()], [
    { name: "Component", kind: "number", cell: String },
    { name: "Variance", kind: "number", cell: (at) => percent(variances[at]) },
    { name: "Positive", kind: "wide", cell: (at) => wordsOf(sides[at][0]) },
    { name: "Negative", kind: "wide", cell: (at) => wordsOf(sides[at][1]) },
  ])));
show();
