// A topic's share in each group, and over time. An estimate is a mean, and mostly the ends of its interval.

const spelt = ([mean, low, high], documents) =>
  `a mean of ${percent(mean)} over ${counted(documents, "document")}${low == null ? "" : `; 95% interval ${percent(low)} to ${percent(high)}`}`;

function groupShares(groups, topic) {
  const estimates = groups.shares[topic];
  const top = 1.02 * highest(estimates.flat()) || 1;
  const order = [...estimates.keys()].sort((a, b) => estimates[b][0] - estimates[a][0]);
  const line = (at) => {
    const [mean, low, high] = estimates[at].map((value) => value / top);
    const marks = [["mean", groups.overall[topic] / top], ...(low == null ? [] : [["interval", low, high]]), ["dot", mean]];
    const row = bar(own(groups.names[at]), marks, percent(estimates[at][0]));
    row.title = `${groups.names[at]}: ${spelt(estimates[at], groups.documents[at])}`;
    return row;
  };
  return [
    soft("The mean share of the topic in each group's documents, with its 95% bootstrap interval. The dashed line is the mean of all."),
    scrolling("Shares by group", html("ol", { class: "bars" }, order.map(line))),
  ];
}

// `behind` are the lines of the other groups.
function periodShares({ places: dates, names: dateNames, remark }, { names, places, stretches, documents, shares }, topic, behind = []) {
  const estimates = shares[topic];
  const meansOf = (line) => line.shares[topic].map(([mean], at) => [line.places[at], mean]);
  const side = (end) => estimates.map((estimate, at) => [places[at], estimate[end] ?? estimate[0]]);
  const ticks = (across) => spacedTicks(dates, across, names[0].length);
  const x = { range: extent(dates, 0.02), name: "", ticks, format: (place) => dateNames[dates.indexOf(place)] };
  const y = { range: [0, 1.05 * highest([...estimates.flat(), ...behind.flatMap(meansOf).map(([, mean]) => mean)]) || 1], name: "Mean share of documents", format: percentTick };
  const chart = responsive((width) => frame(width, 300, "The topic's share over time", x, y, ({ across, up, path }) => [
    behind.map((line) => line.stretches.map(({ start, end }) => svg("path", { class: "line behind", d: path(meansOf(line).slice(start, end)) }))),
    stretches.map(({ start, end }) => {
      const [means, lows, highs] = [0, 1, 2].map((which) => side(which).slice(start, end));
      return [
        svg("path", { class: means.length > 1 ? "band" : "line behind", d: `${path([...lows, ...highs.reverse()])}Z` }),
        svg("path", { class: "line", d: path(means) }),
      ];
    }),
    side(0).map(([place, mean], at) => svg("circle", { class: "solid", cx: across(place), cy: up(mean), r: places.length > 80 ? 1.5 : 3 },
      svg("title", {}, `${names[at]}: ${spelt(estimates[at], documents[at])}`))),
  ]));
  const figures = table("Shares over time", [...names.keys()], [
    { name: "Period", cell: (at) => names[at] },
    { name: "Share of documents", cell: (at) => spelt(estimates[at], documents[at]) },
  ]);
  return [
    soft("The mean share of the topic in each period's documents, with its 95% bootstrap interval. ", behind.length > 0 && "The faint lines are the other groups. ", remark),
    chart, html("details", {}, html("summary", {}, "The figures"), figures),
  ];
}
