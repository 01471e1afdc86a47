// The page of a topic model.

const SHOWN_WORDS = 20;
const { topics, words, longDocuments, effects, correlations, groupWords, tree, wordHistory } = data.own;
const { groups, periods, groupPeriods } = data.own.breakdowns;
const largestShare = highest(topics.map(({ share }) => share));
const isFirst = topics.some(({ name }) => name) ? ({ name }) => name : ({ share }) => share === largestShare;
const state = { chosen: topics.findIndex(isFirst), found: new Set(), line: 0 };
const spellings = words.map(([word]) => word);
const corpusWords = finder(spellings);

// By LDAvis's relevance, less a term that is the same for all words. Ties go to the commoner word.
function ranked(topic, lambda) {
  const scored = topics[topic].words.map(([place, count, probability]) => {
    const [word, tokens] = words[place];
    return { word, tokens, count, place, score: Math.log(probability) - (1 - lambda) * Math.log(tokens) };
  });
  return scored.sort((a, b) => b.score - a.score || b.tokens - a.tokens || a.place - b.place).slice(0, SHOWN_WORDS);
}

const topWords = topics.map((_, topic) => ranked(topic, 1).map(({ word }) => word));
const nameOf = (topic) => topics[topic].name ?? topWords[topic].slice(0, 3).join(", ");
const visit = (topic) => () => { choose(topic); moveFocusTo(heading); };
const topicChip = (topic, figure) => button("chip", visit(topic), `${topic} `, own(nameOf(topic)), ` · ${figure}`);

const menu = chooser("topic", topics.map((_, topic) => `${topic} ${nameOf(topic)}`), state.chosen, choose);
const map = topicMap(topics, (topic) => `${topic} ${nameOf(topic)} (${percent(topics[topic].share)} of the tokens)`, state, choose);
const search = html("input", { type: "search", id: "search", size: 14, oninput: showSearch });
const answer = html("div", { id: "found", class: "answer", role: "status" });
const slider = html("input", { type: "range", id: "relevance", min: 0, max: 1, step: 0.05, value: 0.6, oninput: showWords });
const [heading, summary, lambdaShown] = [html("h2", { id: "chosen", tabindex: -1, "aria-live": "polite" }), html("div"), html("span")];
const [wordList, documentList] = [html("ol", { id: "words", class: "bars" }), html("ol", { id: "documents", class: "quotes" })];
const [inGroups, inPeriods] = [html("div", { id: "groups" }), html("div", { id: "periods" })];
const [ofDocuments, ofGroups, ofPeriods] = [html("span"), html("span"), html("span")];
const inGroupPeriods = html("div", { id: "group-periods" });
const ofGroupPeriods = html("span");
const trends = (effects?.trends ?? []).map((trend) => ({ trend, number: html("span"), holder: html("div", { class: "trend" }) }));
const inGroupWords = html("div", { id: "group-words" });
const ofGroupWords = html("span");
const inHistory = html("div", { id: "word-history" });
const ofHistory = html("span");

function showGroupPeriods() {
  const line = groupPeriods.lines[state.line];
  put(inGroupPeriods, periodShares(groupPeriods, line, state.chosen, groupPeriods.lines.filter((other) => other !== line)));
}

function groupsOverTime() {
  const pick = (line) => { state.line = line; showGroupPeriods(); };
  const groupMenu = (lines) => controls(labelled(own(groups.column), chooser("group", lines.map(({ name }) => name), state.line, pick)));
  return section(["Topic ", ofGroupPeriods, " by ", own(groups.column), " over time"],
    groupPeriods.lines ? [groupMenu(groupPeriods.lines), inGroupPeriods] : soft("This is not drawn: ", own(groupPeriods.problem)));
}

function showWords() {
  const shown = ranked(state.chosen, Number(slider.value));
  const most = highest(shown.map(({ tokens, count }) => Math.max(tokens, count)));
  const lookUp = (word) => () => { search.value = word; showSearch(); };
  put(lambdaShown, Number(slider.value).toFixed(2));
  put(wordList, shown.map(({ word, tokens, count }) =>
    bar(button(null, lookUp(word), own(word)), [["whole", 0, tokens / most], ["part", 0, count / most]], count < 9.5 ? String(+count.toFixed(1)) : whole(count))));
}

function showSearch() {
  const place = corpusWords(search.value);
  const [word, tokens, ...parts] = words[place] ?? [];
  const holders = parts.flatMap((topic, at) => (at % 2 ? [] : [[topic, parts[at + 1]]]));
  state.found = new Set(holders.map(([topic]) => topic));
  map.update();
  const note = absence(search.value, word, spellings);
  if (place != null) {
    put(answer, note, html("strong", {}, own(word)), ` has ${counted(tokens, "token")}`, holders.length ? ", in " : ", spread thinly over the topics.",
      holders.map(([topic, part]) => topicChip(topic, `${part}% of them`)));
  } else {
    put(answer, note ?? soft("Type a word, or pick one from a topic, to see which topics hold it."));
  }
}

function quote({ id, share, tokens, about, passage }) {
  const facts = [...about.filter(Boolean).map(own), `${percent(share)} of ${counted(tokens, "known token")}`];
  return html("li", {}, soft(joined([html("strong", {}, own(id)), ...facts], " · ")),
    passage && html("p", { dir: "auto" }, passage.map((text, at) => (at % 2 ? html("mark", {}, text) : text))));
}

function choose(number) {
  const topic = topics[(state.chosen = menu.selectedIndex = number)];
  const scores = [`${data.own.coherence} ${fixed(topic.coherence)}`, ...(topic.cv == null ? [] : [`C_v ${fixed(topic.cv)}`])];
  put(heading, `Topic ${number}: `, own(nameOf(number)));
  put(summary, soft(`${percent(topic.share)} of the training tokens · ${percent(topic.documentShare)} of the mean document here · Coherence: ${scores.join(", ")}`),
    topic.nearest.length > 0 && soft("Nearest: ", topic.nearest.map(([other, distance]) => topicChip(other, distance.toFixed(2)))));
  put(documentList, topic.documents.map(quote));
  [ofDocuments, ofGroups, ofPeriods, ofGroupPeriods, ofGroupWords, ofHistory, ...trends.map((one) => one.number)].forEach((node) => put(node, String(number)));
  if (groups) put(inGroups, groupShares(groups, number));
  if (periods) put(inPeriods, periodShares(periods, periods.lines[0], number));
  if (groupPeriods?.lines) showGroupPeriods();
  trends.forEach(({ trend, holder }) => put(holder, smoothTrend(trend, number)));
  if (groupWords) put(inGroupWords, groupWordTable(groupWords, number));
  if (wordHistory) put(inHistory, topicHistory(wordHistory, number));
  map.update();
  showWords();
}

function largestOfGroups() {
  const largest = (group) => [...topics.keys()].sort((a, b) => groups.shares[b][group][0] - groups.shares[a][group][0]).slice(0, 3);
  return section(["The largest topics of each ", own(groups.column)], table("The largest topics of each group", [...groups.names.keys()], [
    { name: own(groups.column), cell: (group) => own(groups.names[group]) },
    { name: "Documents", kind: "number", key: (group) => groups.documents[group], cell: (group) => whole(groups.documents[group]) },
    { name: "Topics, with their mean share of the documents", kind: "wide", cell: (group) => largest(group).map((topic) => topicChip(topic, percent(groups.shares[topic][group][0]))) },
  ]));
}

showPage(
  longDocuments && section("A few long documents", html("p", { class: "warning" }, longDocuments.replace("\n ", "."))),
  columns(
    section("Map of topics",
      soft("Topics with like words, by Jensen-Shannon distance, lie together; long distances mean little. Area follows a topic's share of the training tokens."),
      controls(labelled("Topic", menu)), map, controls(labelled("Find a word", search)), answer),
    html("section", {}, heading, summary,
      controls(labelled("Relevance λ", slider), lambdaShown),
      soft("1 ranks words by their count in the topic, and 0 by how much they belong to it alone. The solid bar is that count, and the faint one the word's count in all topics."),
      wordList)),
  section(["Typical documents of topic ", ofDocuments],
    soft("Those with the largest share of the topic, allowing for their length, and without near copies.", data.quoted > 0 && " Marked words most likely came from it."), documentList),
  columns(groups && section(["Topic ", ofGroups, " by ", own(groups.column)], inGroups), periods && section(["Topic ", ofPeriods, " over time"], inPeriods)),
  groupPeriods && groupsOverTime(),
  wordHistory && section(["The words of topic ", ofHistory, " over time"], inHistory),
  groupWords && section(["The words of topic ", ofGroupWords, " by ", own(groupWords.column)], inGroupWords),
  trends.map(({ trend, number, holder }) => section(["The trend of topic ", number, " over ", own(trend.column)],
    soft("The share that the formula predicts, with its 95% interval. Its other columns keep the values that the documents have."), holder)),
  columns(
    effects && effectsSection(effects, (topic) => button(null, visit(topic), `${topic} `, own(nameOf(topic)))),
    correlations && correlationsSection(correlations, topics, nameOf, visit)),
  tree && treeSection(tree, topics, visit),
  section("All topics", soft(`${data.own.coherence} is measured on this page's documents (${data.own.exposure.name}).`), table("All topics", [...topics.keys()], [
    { name: "Topic", key: (topic) => topic, cell: (topic) => button("link", visit(topic), own(topics[topic].name ? `${topic} ${nameOf(topic)}` : `Topic\u00a0${topic}`)) },
    { name: "Share of tokens", kind: "number", key: (topic) => topics[topic].share, cell: (topic) => percent(topics[topic].share) },
    { name: "Share of documents", kind: "number", key: (topic) => topics[topic].documentShare, cell: (topic) => percent(topics[topic].documentShare) },
    { name: data.own.coherence, kind: "number", key: (topic) => topics[topic].coherence, cell: (topic) => fixed(topics[topic].coherence) },
    { name: "Words", kind: "wide", cell: (topic) => joined(topWords[topic].slice(0, 10).map(own), ", ") },
  ])),
  groups && largestOfGroups());
choose(state.chosen);
showSearch();
