// The page of word vectors. A word's neighbours are pairs of a word and a cosine in thousandths.

const { words, places, firstMapped, neighbours } = data.own;
const searched = words.slice(0, neighbours.length);
const listedWords = finder(searched);
let [chosen, points] = [firstMapped, []];
const neighboursOf = (word) => neighbours[word].flatMap((other, at) => (at % 2 ? [] : [[other, neighbours[word][at + 1] / 1000]]));

// A word is spelt out where there is room: first the chosen one and its neighbours, then the commonest.
const map = responsive((width) => {
  const height = Math.min(680, 1.5 * width);
  points = places.map(([x, y]) => [30 + x * (width - 60), 12 + y * (height - 24)]);
  const near = new Set(neighboursOf(chosen).map(([other]) => other));
  const rank = (at) => (at + firstMapped === chosen ? 0 : near.has(at + firstMapped) ? 1 : 2);
  const taken = [];
  const nodes = [...places.keys()].sort((a, b) => rank(a) - rank(b)).map((at) => {
    const [word, kind] = [words[at + firstMapped], ["chosen", "near", ""][rank(at)]];
    const half = 2 + [...word].reduce((sum, c) => sum + (c > "\u2e80" ? 6.2 : kind ? 4 : 3.5), 0);
    const [x, y] = [Math.min(Math.max(points[at][0], half), width - half), points[at][1]];
    const onclick = () => pick(at + firstMapped);
    const shift = [0, 13, -13, ...(kind ? [26, -26, 39, -39] : [])].find((shift) =>
      y + shift > 6 && y + shift < height - 6 && !taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y - shift) < 13));
    if (shift == null) return svg("circle", { class: "word", cx: x, cy: y, r: 2, style: "fill:var(--faint)", onclick }, svg("title", {}, word));
    taken.push({ x, y: y + shift, half });
    return svg("text", { class: `word ${kind}`, x, y: y + shift, onclick }, word);
  });
  return svg("svg", { width, height, "aria-hidden": true }, nodes.sort((a, b) => (a.tagName === "text") - (b.tagName === "text")));
});
walkByKeys(map, "The map of words", () => points, () => chosen - firstMapped, (at) => pick(at + firstMapped));

const search = html("input", { type: "search", id: "search", size: 16, oninput: showSearch });
const [heading, list] = [html("h2", { id: "chosen", tabindex: -1, "aria-live": "polite" }), html("ol", { id: "neighbours", class: "bars" })];
const answer = html("div", { role: "status" });

function pick(word) {
  search.value = "";
  choose(word);
}

function choose(word) {
  chosen = word;
  put(answer);
  put(heading, "Nearest to ", own(words[word]));
  const name = (other) => (other < neighbours.length ? button("link", () => { pick(other); moveFocusTo(heading); }, own(words[other])) : own(words[other]));
  put(list, neighboursOf(word).map(([other, cosine]) => bar(name(other), [["part", 0, Math.max(0, cosine)]], fixed(cosine))));
  map.redraw();
}

function showSearch() {
  const found = listedWords(search.value);
  if (found != null) choose(found);
  put(answer, absence(search.value, searched[found], searched));
}

showPage(
  html("section", {}, heading,
    soft(`By cosine${words.length < data.own.vocabulary ? `, among the ${whole(words.length)} commonest words` : ""}.`),
    controls(labelled("Find a word", search)), answer, list),
  section("Map of words",
    soft(firstMapped ? `The ${places.length} commonest words after the first ${firstMapped}. ` : "", "Like words lie together; long distances mean little. A dot is a word with no room for its name."),
    map));
choose(chosen);
