// Charts are drawn at the width that they get, so that their text keeps its size on a phone.

function responsive(draw) {
  const holder = html("div");
  let width = 0;
  holder.redraw = () => width && put(holder, draw(width));
  new ResizeObserver(() => {
    if (holder.clientWidth === width) return;
    width = holder.clientWidth;
    // Not at once, since drawing changes the size that is being observed.
    setTimeout(holder.redraw);
  }).observe(holder);
  return holder;
}

function roundTicks([low, high], most, least = 0) {
  const rough = Math.max((high - low) / most, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let at = Math.ceil(low / step - 1e-9); at * step <= high + 1e-9 * step; at++) ticks.push(Number((at * step).toPrecision(10)));
  return ticks;
}

// Those of the rising `places`, from the last, that leave room for labels of so many letters.
function spacedTicks(places, across, letters) {
  const kept = [];
  for (const place of [...places].reverse()) {
    if (!kept.length || across(kept.at(-1)) - across(place) > 8 * letters + 20) kept.push(place);
  }
  return kept;
}

function extent(values, padding = 0) {
  const [low, high] = [lowest(values), highest(values)];
  const room = high > low ? padding * (high - low) : 0.5;
  return [low - room, high + room];
}

const plainTick = (value) => (value + 0).toLocaleString("en", { maximumFractionDigits: 6 }).replace("-", "−");
const percentTick = (share) => `${plainTick(100 * share)}%`;

// An axis has a `range` and a `name`, and may have `isWhole`, `ticks` or a `format` for them.
function frame(width, height, description, x, y, marks) {
  const yTicks = roundTicks(y.range, height / 50, y.isWhole ? 1 : 0);
  const [xFormat, yFormat] = [x.format ?? plainTick, y.format ?? plainTick];
  const left = 30 + 7 * highest([1, ...yTicks.map((tick) => yFormat(tick).length)]);
  const [right, top, bottom] = [width - 20, 10, height - 42];
  const scale = ([low, high], from, to) => (value) => from + ((to - from) * (value - low)) / (high - low);
  const [across, up] = [scale(x.range, left, right), scale(y.range, bottom, top)];
  const xTicks = x.ticks?.(across) ?? roundTicks(x.range, (right - left) / 70, x.isWhole ? 1 : 0);
  const path = (points) => `M${points.map(([x, y]) => `${across(x).toFixed(1)} ${up(y).toFixed(1)}`).join("L")}`;
  return svg("svg", { width, height, role: "img", "aria-label": description },
    yTicks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: up(tick), y2: up(tick) }),
      svg("text", { x: left - 6, y: up(tick) + 4, "text-anchor": "end" }, yFormat(tick)),
    ]),
    xTicks.map((tick) => [
      svg("line", { class: "grid", x1: across(tick), x2: across(tick), y1: top, y2: bottom + 4 }),
      svg("text", { x: Math.min(across(tick), width - 3.6 * xFormat(tick).length), y: bottom + 18, "text-anchor": "middle" }, xFormat(tick)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, x.name),
    svg("text", { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, y.name),
    marks({ across, up, path }));
}

function lineChart(description, points, x, y) {
  const axis = (given, at) => ({ range: extent(points.map((point) => point[at]), 0.04), ...given });
  return responsive((width) => frame(width, 260, description, axis(x, 0), axis(y, 1), ({ across, up, path }) => [
    svg("path", { class: "line", d: path(points) }),
    points.length <= 30 && points.map(([x, y]) => svg("circle", { class: "solid", cx: across(x), cy: up(y), r: 3 })),
  ]));
}

// Column n stands from `start + n * step` to the next. `hint` gives its tooltip.
function columnChart(description, heights, [start, step], x, y, hint) {
  const [xAxis, yAxis] = [{ range: [start, start + step * heights.length], ...x }, { range: [0, 1.04 * highest(heights) || 1], ...y }];
  return responsive((width) => frame(width, 260, description, xAxis, yAxis, ({ across, up }) => {
    const room = across(step) - across(0);
    return heights.map((height, at) => svg("rect", {
      class: "solid", x: across(start + at * step), y: up(height), width: room > 4 ? room - 1 : room, height: up(0) - up(height),
    }, svg("title", {}, hint(at))));
  }));
}

// Lets the arrow keys walk among points on the screen. `chosen` gives the present one, or null.
function walkByKeys(node, description, points, chosen, choose) {
  const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const onkeydown = (event) => {
    if (!Object.hasOwn(directions, event.key)) return;
    event.preventDefault();
    const [[dx, dy], all] = [directions[event.key], points()];
    const from = all[chosen()];
    if (!from) return choose(0);
    const costs = all.map(([x, y]) => {
      const [along, aside] = [(x - from[0]) * dx + (y - from[1]) * dy, Math.abs((x - from[0]) * dy + (y - from[1]) * dx)];
      return along > 0 ? along + 2 * aside : Infinity;
    });
    if (lowest(costs) < Infinity) choose(costs.indexOf(lowest(costs)));
  };
  return fill(node, { tabindex: 0, role: "application", "aria-label": `${description}. The arrow keys move on it.`, onkeydown }, []);
}

// A line of a list with the class `bars`. Each mark is a class with its start and its end, from 0 to 1.
function bar(label, marks, figure) {
  const mark = ([kind, from, to]) => html("span", { class: kind, style: `left:${100 * from}%;${to == null ? "" : `width:${100 * (to - from)}%`}` });
  return html("li", {}, label, html("span", { class: "track" }, marks.map(mark)), html("span", {}, figure));
}
