// A dynamic topic's words over time: those that rise and fall most, and each period's commonest.

function wordCourses({ names, places: all, charted }, courses, title) {
  if (!courses.length) return html("div", {}, html("h3", {}, title), soft("There are none."));
  const places = all.slice(charted.start, charted.end);
  const heights = ({ probabilities }) => probabilities.slice(charted.start, charted.end);
  const labels = names.map((name) => name.split(" to ")[0]);
  const ticks = (across) => spacedTicks(places, across, highest(labels.map((label) => label.length)));
  const x = { range: extent(places, 0.02), name: "", ticks, format: (place) => labels[all.indexOf(place)] };
  const y = { range: [0, 1.05 * highest(courses.flatMap(heights)) || 1], name: "Share of the topic's tokens", format: percentTick };
  const chart = responsive((width) => frame(width, 280, title, x, y, ({ path }) => courses.map((course, number) =>
    svg("path", { class: "line", style: `stroke:var(--c${number})`, d: path(heights(course).map((height, at) => [places[at], height])) }))));
  return html("div", {}, html("h3", {}, title), controls(courses.map(({ word }, number) => html("span", {}, swatch(number), own(word)))), chart);
}

function topicHistory(history, topic) {
  const { shares, words, rising, falling } = history.topics[topic];
  const hasStrays = history.charted.end - history.charted.start < history.names.length;
  return [
    soft("These words change most from the earliest quarter of the topic's training tokens to the latest.",
      hasStrays && " The charts leave out a few periods that lie far from the rest."),
    columns(wordCourses(history, rising, "Words that rise"), wordCourses(history, falling, "Words that fall")),
    table("Words by period", [...history.names.keys()], [
      { name: own(history.column), cell: (period) => history.names[period].replaceAll(" ", "\u00a0") },
      { name: "Share of tokens", kind: "number", cell: (period) => (shares[period] === null ? "" : percent(shares[period])) },
      { name: "Its commonest words", kind: "wide", cell: (period) => joined(words[period].map(own), ", ") },
    ]),
  ];
}
