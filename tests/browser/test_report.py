"""Reports in headless Chromium."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import jensenshannon

MARKUP = "</script><img src=x onerror=\"throw 'ran'\"><!--<b>&amp;"


@pytest.fixture
def show(browser, cli, tmp_path):
    """Writes a report and opens it. The test fails if the page logs anything or asks for any other file."""
    context, faults = browser.new_context(offline=True), []

    def opened(*arguments, width=1200, scheme="light"):
        cli("report", *arguments, "-o", "r.html")
        page, address = context.new_page(), (tmp_path / "r.html").as_uri()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        page.goto(address)
        expect(page.locator("svg").first).to_be_visible()
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def marked(sample, tmp_path):
    """The sample, with markup in every text, id and label."""
    with open(sample) as source, open(tmp_path / "marked.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "label", "date", "text"])
        for at, row in enumerate(csv.DictReader(source)):
            text = f"{MARKUP} {row['text']}"
            rows.writerow([f"{at}{MARKUP}", row["label"] + MARKUP, f"2024-{1 + at % 9:02}-01", text])
    return "marked.csv"


def test_picking_sliding_and_searching_show_what_the_command_line_shows(cli, show, sample, tmp_path):
    cli("train", "lda", sample, "-k", "5", "-o", "m.slm")
    page = show("m.slm", sample)
    page.locator("[data-topic='3']").click()
    expect(page.locator("#chosen")).to_contain_text("Topic 3")
    expect(page.locator("#topic")).to_have_js_property("selectedIndex", 3)
    for weight in ["0", "0.35", "1"]:
        page.locator("#relevance").fill(weight)
        words = cli("topics", "m.slm", "--lambda", weight, "--top", "20")[3]["words"]
        expect(page.locator("#words button")).to_have_text(words)

    typical = cli("topics", "m.slm", sample, "--typical", "5", "--only", "3")
    expect(page.locator("#documents li strong")).to_have_text([row["id"] for row in typical])
    expect(page.locator("#documents li").first).to_contain_text(f"{typical[0]['share']:.1%}")
    expect(page.locator("#documents mark", has_text=words[0]).first).to_be_visible()
    npmi = cli("evaluate", "m.slm", sample, "--by-topic")[3]["npmi"]
    expect(page.locator("section:has(#chosen)")).to_contain_text(f"NPMI {npmi:.3f}".replace("-", "−"))
    largest = max(cli("topics", "m.slm", sample, "--only", "3"), key=lambda row: row["share"])
    expect(page.locator("#groups li").first).to_have_text(f"{largest['group']}{largest['share']:.1%}")
    cli("export", "m.slm", "--format", "npy", "-o", "arrays")
    topics = np.load(tmp_path / "arrays" / "topic_word.npy")
    distance = min(jensenshannon(topics[3], other) for other in np.delete(topics, 3, axis=0))
    expect(page.locator("section:has(#chosen) .chip").first).to_contain_text(f"{distance:.2f}")

    expect(page.locator("#tree .node")).to_have_count(5)
    expect(page.locator("#tree path")).to_have_count(4)
    page.locator("#tree text", has_text=words[0]).first.click()
    expect(page.locator("#chosen")).to_contain_text("Topic 3")

    holder = next(row["topic"] for row in cli("topics", "m.slm") if "telescope" in row["words"])
    page.locator("#search").fill("Telesc")
    expect(page.locator(".topic.found")).to_have_attribute("data-topic", str(holder))
    page.locator("#found button").click()
    expect(page.locator("#words")).to_contain_text("telescope")
    page.locator("#search").fill("__proto__")
    expect(page.locator("#found")).to_contain_text("is not among")


def test_the_search_says_why_a_word_is_absent(cli, show, tmp_path):
    texts = [f"the pond has 42 x {pair}" for pair in ["frogs theory", "newts herons", "toads reeds"] * 2]
    (tmp_path / "d.txt").write_text("\n".join([*texts, "pond zanzibar zanzibar frogs"]))
    options = ["--language", "en", "--max-df", "0.9", "--min-count", "2", "--extra-stop-words", "reeds"]
    cli("train", "lda", "d.txt", "-k", "2", "--iterations", "5", *options, "-o", "m.slm")

    def answer(page, word):
        page.locator("#search").fill(word)
        return page.locator("#found").inner_text().replace(word, "WORD")

    page = show("m.slm", "d.txt")
    assert "a stop word in English" in answer(page, "The") and "theory has 2 tokens" in answer(page, "The")
    assert "It is a number." in answer(page, "$3.50")
    assert "It is too short." in answer(page, "x")
    assert "It is in too many documents." in answer(page, "pond")
    assert "It is not in the training text, or on the author's stop list." in answer(page, "reeds")
    assert "not among" not in answer(page, "frogs")

    page = show("m.slm", "d.txt", "--no-text")
    assert "withheld because only one text has it" in answer(page, "zanzibar")
    assert answer(page, "zanzibar") == answer(page, "quixote") == answer(page, "pond") == answer(page, "reeds")


def test_each_group_has_its_own_line_over_time(cli, show, marked):
    cli("train", "lda", marked, "-k", "5", "--iterations", "50", "-o", "m.slm")
    options = ["--by", "label", "--date-column", "date", "--period", "quarter"]
    page = show("m.slm", marked, *options)
    page.locator("#topic").select_option(index=3)
    page.locator("#group").select_option(index=2)
    rows = cli("topics", "m.slm", marked, *options, "--only", "3")
    rows = [row for row in rows if row["group"] == page.locator("#group").input_value()]
    assert len(rows) == 3
    expect(page.locator("#group-periods tbody td:first-child")).to_have_text([row["period"] for row in rows])
    shown = page.locator("#group-periods tbody td:last-child").all_text_contents()
    means = [float(re.search(r"([\d.]+)%", text)[1]) / 100 for text in shown]
    np.testing.assert_allclose(means, [row["share"] for row in rows], atol=6e-4)


def test_effects_and_trends_are_those_of_the_command_line(cli, show, marked):
    cli("train", "lda", marked, "-k", "5", "--iterations", "50", "-o", "m.slm")
    formula = ["--formula", "label + s(date, 4)"]
    page = show("m.slm", marked, *formula, width=360)
    page.locator("#term").select_option(index=1)
    rows = [
        row for row in cli("effects", "m.slm", marked, *formula) if row["term"] == page.locator("#term").input_value()
    ]
    largest = max(rows, key=lambda row: row["estimate"])
    assert MARKUP in largest["term"]
    shown = page.locator("#effects li > :last-child").first.inner_text()
    assert float(shown) == pytest.approx(100 * largest["estimate"], rel=0.01)
    page.locator("#effects button").first.click()
    expect(page.locator("#chosen")).to_contain_text(f"Topic {largest['topic']}")
    expect(page.locator(".trend .band")).to_have_count(5)
    expect(page.locator(".trend svg")).to_contain_text("2024-09-01")
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_keyboard_reaches_every_topic_and_the_slider(cli, show, sample):
    cli("train", "lda", sample, "-k", "5", "-o", "m.slm")
    page, seen = show("m.slm", sample), set()
    page.keyboard.press("Tab")
    for key in ["Home"] + ["ArrowDown"] * 4:
        page.keyboard.press(key)
        seen.add(page.locator("#chosen").inner_text())
    assert len(seen) == 5
    page.keyboard.press("Tab")
    for key in ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"]:
        page.keyboard.press(key)
        seen.discard(page.locator("#chosen").inner_text())
    assert len(seen) <= 3
    page.locator("#relevance").press("End")
    expect(page.locator("section:has(#chosen) .controls")).to_contain_text("1.00")


@pytest.mark.parametrize("kind", ["lda", "plsi", "lsa", "pca", "word2vec", "nb"])
def test_markup_stays_text_and_the_page_fits_a_dark_phone(kind, cli, show, marked):
    cli("train", kind, marked, "--pretokenized", "--keep-all", "-o", "m.slm")
    page = show("m.slm", marked, "--date-column", "date", "--title", MARKUP, width=360, scheme="dark")
    if kind in ("lsa", "pca"):
        page.locator(".cloud").click()
        assert page.locator("#chosen").inner_text().count(MARKUP) == 3
    elif kind == "word2vec":
        page.locator("#search").fill("</script>")
        expect(page.locator("#chosen")).to_contain_text("</script><img")
    elif kind == "nb":
        expect(page.locator("tbody td").first).to_contain_text(MARKUP)
    else:
        assert page.locator("#documents li").first.inner_text().count(MARKUP) == 3
        expect(page.locator("#periods svg")).to_contain_text("2024-01")
    assert page.title() == page.locator("h1").inner_text() == MARKUP
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 26)"


def test_precomputed_vectors_have_a_map_with_the_documents_words(cli, show, sample):
    cli("train", "lsa", sample, "--dimensions", "6", "-o", "m.slm")
    cli("transform", "m.slm", sample, "-o", "v.npy")
    page = show("--vectors", "v.npy", sample)
    expect(page.locator("header")).to_contain_text("Precomputed vectors · 6 dimensions · 60 documents")
    expect(page.locator("tbody")).to_contain_text("dough")
    assert not any(wrong in page.locator("main").inner_html() for wrong in ["NaN", "undefined", "Infinity"])


def test_neighbours_and_confusions_are_those_of_the_command_line(cli, show, sample):
    cli("train", "word2vec", sample, "-o", "words.slm")
    page = show("words.slm")
    page.locator("#search").fill("dough")
    expect(page.locator("#neighbours button")).to_have_text(
        [row["word"] for row in cli("neighbors", "words.slm", "dough")]
    )

    cli("train", "nb", sample, "--max-words", "6", "-o", "nb.slm")
    page = show("nb.slm", sample)
    counts = [str(count or "") for row in cli("evaluate", "nb.slm", sample)[0]["confusion"] for count in row]
    expect(page.locator("#confusion tbody td")).to_have_text(counts)
    before = page.locator("#curve").get_attribute("d")
    page.locator("#class").select_option(index=2)
    expect(page.locator("#curve")).not_to_have_attribute("d", before)


@pytest.mark.parametrize("kind", ["lda", "lsa", "word2vec"])
def test_the_smallest_model_still_has_a_page(kind, cli, show, tmp_path):
    (tmp_path / "tiny.txt").write_text("ant bee\nant cow\n\n")
    cli("train", kind, "tiny.txt", "--keep-all", "--topics" if kind == "lda" else "--dimensions", "1", "-o", "m.slm")
    page = show("m.slm", "tiny.txt", "--no-text")
    expect(page.locator("footer")).to_contain_text("quotes no document")
    assert not any(wrong in page.locator("main").inner_html() for wrong in ["NaN", "undefined", "Infinity"])


def test_a_dynamic_topic_shows_the_words_over_time_that_the_command_line_lists(cli, show, marked):
    cli("train", "dtm", marked, "-k", "3", "--drift", "1", "-o", "m.slm")
    page = show("m.slm", marked)
    page.locator("#topic").select_option(index=1)
    rows = page.locator("#word-history tbody tr")
    expect(rows).to_have_count(9)
    last = cli("topics", "m.slm", "--by", "period", "--only", "1", "--top", "8")[-1]["words"]
    expect(rows.last).to_contain_text(", ".join(last))
    rising = cli("topics", "m.slm", "--changes", "--only", "1", "--top", "5")[0]["words"]
    expect(page.locator("#word-history .controls").first).to_have_text("".join(rising))
    expect(page.locator("#word-history path.line")).to_have_count(10)
