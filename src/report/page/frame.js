// What every report has around its own sections.

const data = JSON.parse(document.getElementById("data").textContent);

function trainingCurve({ step, measure, points, remark }) {
  return section("Training", soft("A curve that has levelled off gains little from more training. ", remark),
    lineChart("The training curve", points, { name: step, isWhole: true }, { name: measure }));
}

function sizeCurve({ step, measure, points, remark }) {
  return section("Number of topics", soft(remark),
    lineChart("The number of topics by sweep", points, { name: step, isWhole: true }, { name: measure, isWhole: true }));
}

function lengthHistogram({ width, counts }) {
  const hint = (bin) => `${counted(counts[bin], "document")} of ${whole(bin * width)} to ${whole((bin + 1) * width - 1)} tokens`;
  return section("Document lengths", soft(data.lengthsRemark ?? "Tokens are counted before any filter."),
    columnChart("A histogram of the documents' lengths", counts, [0, width], { name: "Tokens", isWhole: true }, { name: "Documents", isWhole: true }, hint));
}

function showPage(...sections) {
  document.title = data.title;
  const quoting = data.quoted ? `This page quotes ${counted(data.quoted, "document")}.` : "This page quotes no document.";
  const withholding = data.withholds ? " It leaves out the words, ids and groups that only one text has." : "";
  document.body.append(
    html("header", {}, html("h1", {}, own(data.title)), soft(data.facts.join(" · "))),
    html("main", {}, sections, columns(data.sizeCurve && sizeCurve(data.sizeCurve), data.curve && trainingCurve(data.curve), data.lengths && lengthHistogram(data.lengths))),
    html("footer", {}, `Made by semlat ${data.version}. ${quoting}${withholding}`));
}
