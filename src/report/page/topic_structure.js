// Effects on the topics' shares, the graph of their correlations, and each group's words.

const inPoints = (change) => `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toPrecision(Math.abs(change) < 0.1 ? 2 : 3)}`;
const shortened = (text, letters) => ([...text].length > letters ? `${[...text].slice(0, letters - 1).join("")}…` : text);
const swatch = (number) => html("span", { class: "swatch", style: `background:var(--c${number})` });

// `topicButton` gives the control that names a topic and goes to it.
function termEffects({ effects, adjusted }, topicButton) {
  const [low, high] = extent([0, ...effects.flat()], 0.02);
  const place = (value) => (value - low) / (high - low);
  const line = (topic) => {
    const [estimate, from, to] = effects[topic];
    const row = bar(topicButton(topic), [["mean", place(0)], ...(from == null ? [] : [["interval", place(from), place(to)]]), ["dot", place(estimate)]], inPoints(estimate));
    row.title = from == null ? "No interval" : `95% interval ${inPoints(from)} to ${inPoints(to)}; adjusted p ${adjusted[topic].toPrecision(2)}`;
    row.classList.toggle("unclear", from == null || adjusted[topic] >= 0.05);
    return row;
  };
  return scrolling("Effects", html("ol", { class: "bars" }, [...effects.keys()].sort((a, b) => effects[b][0] - effects[a][0]).map(line)));
}

function effectsSection({ problem, formula, readings, clusterBy, terms }, topicButton) {
  if (problem) return section("Effects", soft("These are not drawn: ", own(problem)));
  if (!terms.length) return null;
  const shown = html("div", { id: "effects" });
  const pick = (term) => put(shown, termEffects(terms[term], topicButton));
  pick(0);
  return section(["Effects of ", own(formula)],
    soft("The change in each topic's share, in percentage points, with its 95% interval", clusterBy && [" for errors clustered by ", own(clusterBy)],
      ". It is grey unless p is under 0.05 after Holm's adjustment for the number of topics. The formula takes ", own(readings.join(", ").replaceAll("`", "")), "."),
    controls(labelled("Term", chooser("term", terms.map(({ name }) => name), 0, pick))), shown);
}

function smoothTrend({ column, places, labels, isDate, lines }, topic) {
  const side = (line, end) => line.shares[topic].map((share, at) => [places[at], share[end] ?? share[0]]);
  const dateTicks = (across) => spacedTicks(places, across, labels[0].length);
  const x = { range: extent(places, 0.02), name: column, ...(isDate ? { ticks: dateTicks, format: (place) => labels[places.indexOf(place)] } : { format: (place) => String(place).replace("-", "−") }) };
  const y = { range: [0, 1.05 * highest(lines.flatMap((line) => line.shares[topic].flat())) || 1], name: "Predicted share", format: percentTick };
  const chart = responsive((width) => frame(width, 300, "The topic's predicted share", x, y, ({ path }) => lines.map((line, number) => [
    svg("path", { class: "band", style: `fill:var(--c${number})`, d: `${path([...side(line, 1), ...side(line, 2).reverse()])}Z` }),
    svg("path", { class: "line", style: `stroke:var(--c${number})`, d: path(side(line, 0)) }),
  ])));
  return [lines.length > 1 && controls(lines.map(({ name }, number) => html("span", {}, swatch(number), own(name)))), chart];
}

// The topics go down the right of a ring and up its left, at even heights, so that their names never meet.
function correlationGraph({ topics: shown, lines }, topics, nameOf, visit) {
  const rows = Math.ceil(shown.length / 2);
  const height = Math.max(220, 30 * rows);
  const largest = highest(shown.map((topic) => topics[topic].share));
  return responsive((width) => {
    const radius = Math.min(height / 2, width / 5);
    const letters = Math.floor((width / 2 - radius - 16) / 7);
    const side = (at) => (at < rows ? 1 : -1);
    const place = (at) => {
      const down = side(at) * ((2 * (at % rows) + 1) / rows - 1);
      return [width / 2 + side(at) * radius * Math.sqrt(1 - down * down), (height / 2) * (1 + down)];
    };
    const link = ([a, b, value]) => {
      const [from, to] = [place(a), place(b)];
      const bend = [(from[0] + to[0] + width / 2) / 3, (from[1] + to[1] + height / 2) / 3];
      return svg("path", { class: "tie", "stroke-width": (5 * value) / lines[0][2], d: `M${from}Q${bend} ${to}` },
        svg("title", {}, `Topics ${shown[a]} and ${shown[b]}: ${fixed(value)}`));
    };
    const node = (topic, at) => {
      const [x, y] = place(at);
      return svg("g", { class: "node", onclick: visit(topic) },
        svg("circle", { class: "solid", cx: x, cy: y, r: Math.max(2, 10 * Math.sqrt(topics[topic].share / largest)) }),
        svg("text", { x: x + 15 * side(at), y: y + 4, "text-anchor": side(at) > 0 ? "start" : "end" },
          shortened(`${topic} ${nameOf(topic)}`, letters)));
    };
    return svg("svg", { width, height, role: "img", "aria-label": "The graph of correlations" }, lines.map(link), shown.map(node));
  });
}

function correlationsSection(correlations, topics, nameOf, visit) {
  const { of, lines, topics: shown } = correlations;
  if (!lines.length) return null;
  const figures = table("Correlations", lines, [
    ...[0, 1].map((end) => ({ name: end ? "Other" : "Topic", cell: (line) => own(`${shown[line[end]]} ${nameOf(shown[line[end]])}`) })),
    { name: "Correlation", kind: "number", cell: ([, , value]) => fixed(value) },
  ]);
  return section("Topics that go together",
    soft(`Lines join the topics whose ${of} correlate most, and wider is stronger. Shares sum to 1, so correlations lean negative, and only positive ones are drawn.`,
      shown.length < topics.length && ` These are the ${shown.length} largest topics.`),
    html("div", { id: "correlations" }, correlationGraph(correlations, topics, nameOf, visit)), html("details", {}, html("summary", {}, "The figures"), figures));
}

function groupWordTable({ column, names, topics }, topic) {
  const words = (kind) => (group) => joined(topics[topic][group][kind].map(own), ", ");
  return table("Words by group", [...names.keys()], [
    { name: own(column), cell: (group) => own(names[group]) },
    { name: "Words that set it apart", kind: "wide", cell: words("distinctive") },
    { name: "Its commonest words", kind: "wide", cell: words("words") },
  ]);
}
