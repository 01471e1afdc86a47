// The tree of topics, with its root at the left. A tip is one topic, or a branch of several.

function treeSection({ tips, forks }, topics, visit) {
  const ROW = 20;
  const heights = forks.map(({ height }) => height);
  const top = highest(heights) || 1;
  // Topics are all far apart, so a scale from 0 would leave little room for the merges.
  const start = Math.max(0, lowest(heights) - 0.05 * top);
  const largest = highest(tips.map(({ share }) => share)) || 1;
  const chart = responsive((width) => {
    const tipsAt = Math.min(0.35 * width, 420);
    const letters = Math.floor((width - tipsAt - 16) / 7);
    const x = (height) => tipsAt - ((tipsAt - 2) * ((height ?? start) - start)) / (top - start);
    const y = (row) => ROW * (row + 0.5);
    const fork = ({ height, ends: [first, second] }) =>
      svg("path", { class: "tie", "stroke-width": 1.5, d: `M${x(first[1])},${y(first[0])}H${x(height)}V${y(second[0])}H${x(second[1])}` });
    const tip = ({ members, share, label }, row) => {
      const main = members.reduce((a, b) => (topics[b].share > topics[a].share ? b : a));
      const { name } = topics[main];
      const text = members.length > 1 ? `${members.length} topics: ${label}` : `${main} ${name ? `${name}: ` : ""}${label}`;
      return svg("g", { class: "node", onclick: visit(main) },
        svg("title", {}, `${members.length > 1 ? "Topics" : "Topic"} ${members.join(", ")}: ${percent(share)} of the tokens`),
        svg("circle", { class: "solid", cx: tipsAt, cy: y(row), r: Math.max(2, 8 * Math.sqrt(share / largest)) }),
        svg("text", { x: tipsAt + 14, y: y(row) + 4 }, shortened(text, letters)));
    };
    return svg("svg", { width, height: ROW * tips.length, role: "img", "aria-label": "The tree of topics" }, forks.map(fork), tips.map(tip));
  });
  return section("Tree of topics",
    soft("Topics with like words join first, nearest the labels, by Ward's method on their Jensen-Shannon distances. Area follows the share of the training tokens.",
      tips.length < topics.length && ` The ${whole(topics.length)} topics are drawn as ${tips.length} branches, and each leads to its largest.`),
    html("div", { id: "tree" }, chart));
}
