// The map of topics. A circle's area follows the topic's share.

function topicCircles(topics, width, height) {
  const covered = 0.2 * width * height;
  const least = Math.min(10, Math.sqrt(covered / topics.length / Math.PI));
  const scale = Math.min(Math.sqrt(covered / Math.PI), width / 9 / Math.sqrt(highest(topics.map((topic) => topic.share))));
  const circles = topics.map(({ share, place: [x, y] }, at) => ({
    r: Math.max(least, scale * Math.sqrt(share)),
    // Never quite the same place, so that two can be pushed apart.
    x: width * (0.1 + 0.8 * x) + Math.cos(at) / 10,
    y: height * (0.1 + 0.8 * y) + Math.sin(at) / 10,
  }));
  for (let round = 0, moved = true; round < 200 && moved; round++) {
    moved = false;
    circles.forEach((a, at) => {
      for (let other = 0; other < at; other++) {
        const b = circles[other];
        const [dx, dy, apart] = [b.x - a.x, b.y - a.y, a.r + b.r + 2];
        if (dx * dx + dy * dy > (apart - 0.5) ** 2) continue;
        const push = (apart / (Math.hypot(dx, dy) || 1) - 1) / 2;
        [a.x, a.y, b.x, b.y, moved] = [a.x - dx * push, a.y - dy * push, b.x + dx * push, b.y + dy * push, true];
      }
    });
    for (const circle of circles) {
      circle.x = Math.min(Math.max(circle.x, circle.r + 2), width - circle.r - 2);
      circle.y = Math.min(Math.max(circle.y, circle.r + 2), height - circle.r - 2);
    }
  }
  return circles;
}

// `state` has the `chosen` topic and the set of those that the search has `found`.
function topicMap(topics, describe, state, choose) {
  let [circles, nodes] = [[], []];
  const map = responsive((width) => {
    const height = Math.min(540, Math.max(width, 4 * topics.length));
    circles = topicCircles(topics, width, height);
    nodes = circles.map(({ x, y, r }, at) => svg("g", { "data-topic": at, onclick: () => choose(at) },
      svg("title", {}, describe(at)), svg("circle", { cx: x, cy: y, r }),
      r >= 3.4 * String(at).length && svg("text", { x, y, style: r < 12 ? "font-size:10px" : null }, String(at))));
    map.update();
    return svg("svg", { width, height, "aria-hidden": true }, nodes);
  });
  map.update = () => nodes.forEach((node, at) =>
    node.setAttribute("class", ["topic", at === state.chosen ? "chosen" : "", state.found.has(at) ? "found" : ""].join(" ")));
  return walkByKeys(map, "The map of topics", () => circles.map(({ x, y }) => [x, y]), () => state.chosen, choose);
}
