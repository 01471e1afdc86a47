// The page of a classifier.

const { classes, confusion, drawn, exposure } = data.own;
const curved = classes.filter(({ curve }) => curve);
let chosen = 0;

const unit = (name) => ({ range: [0, 1], name });
const curves = responsive((width) => frame(Math.min(width, 520), Math.min(width, 500), "ROC curves", unit("False positive rate"), unit("True positive rate"), ({ path }) => [
  svg("path", { class: "line chance", d: path([[0, 0], [1, 1]]) }),
  curved.map(({ curve }) => svg("path", { class: "line behind", d: path(curve) })),
  svg("path", { id: "curve", class: "line", d: path(curved[chosen].curve) }),
]));

function matrix() {
  const label = (at) => own(classes[drawn[at]].label.replace(/^(.{40}).+/su, "$1…"));
  const cell = (row) => (count, column) => {
    const share = count / (classes[drawn[row]].documents || 1);
    // Text has too little contrast on the middle shades, so they are skipped.
    const strength = share > 0.5 ? 70 + 30 * share : 60 * Math.sqrt(share);
    const style = `background:color-mix(in srgb, var(--accent) ${strength}%, var(--card));${share > 0.5 ? "color:var(--on-accent)" : ""}`;
    const title = `${classes[drawn[row]].label} taken for ${classes[drawn[column]].label}: ${percent(share)}`;
    return html("td", { style, title }, count ? whole(count) : "");
  };
  return scrolling("The confusion matrix", html("table", { id: "confusion", class: "matrix" },
    html("thead", {}, html("tr", {}, html("td", { style: "border:0" }), drawn.map((_, at) => html("th", { scope: "col" }, label(at))))),
    html("tbody", {}, confusion.map((counts, row) => html("tr", {}, html("th", { scope: "row" }, label(row)), counts.map(cell(row)))))));
}

const score = (name, key) => ({ name, kind: "number", key: (one) => one[key] ?? -1, cell: (one) => fixed(one[key]) });
const menu = chooser("class", curved.map(({ label, auc }) => `${label} (AUC ${fixed(auc)})`), chosen, (at) => { chosen = at; curves.redraw(); });

showPage(
  section(`Accuracy ${fixed(data.own.accuracy)} · Macro F1 ${fixed(data.own.f1)} · AUC ${fixed(data.own.auc)} (${exposure.name})`,
    exposure.trained ? html("p", { class: "warning" }, exposure.sentence) : soft(exposure.sentence),
    table("Scores by class", classes, [
      { name: "Class", cell: ({ label }) => own(label) },
      { name: "Documents", kind: "number", key: ({ documents }) => documents, cell: ({ documents }) => whole(documents) },
      score("Precision", "precision"), score("Recall", "recall"), score("F1", "f1"), score("AUC", "auc"),
      { name: "Telling words", kind: "wide", cell: ({ words }) => joined(words.map(own), ", ") },
    ])),
  (drawn.length <= 8 ? columns : Array.of)(section("Confusion matrix",
    soft("A row is a true label, and a column the predicted one. Shades are shares of the row.",
      drawn.length < classes.length && ` These are the ${drawn.length} largest of ${whole(classes.length)} classes.`), matrix()),
  curved.length > 0 && section("ROC curves", soft("Each class against the rest. The dotted line is chance."), controls(labelled("Class", menu)), curves)));
