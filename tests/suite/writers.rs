//! Files as other programs write them: reference managers, R, survey tools, APIs, pandas and fastText.

use semlat::{Corpus, Silent, Tokenizer};
use serde_json::{Value, json};

use crate::input::documents;
use crate::support::*;

const ONE: &str = "frogs breed in ponds";
const TWO: &str = "the train was late";

/// Each document's words, as they stood in its text.
fn texts(desk: &Desk, arguments: &str) -> Vec<String> {
    let tokens = cells(desk, &format!("{arguments} --pretokenized"), "tokens");
    let tokens: Vec<Vec<String>> = serde_json::from_value(tokens).unwrap();
    tokens.iter().map(|tokens| tokens.join(" ")).collect()
}

fn cells(desk: &Desk, arguments: &str, column: &str) -> Value {
    let rows = documents(desk, arguments);
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[column].clone())
        .collect()
}

fn summary(desk: &Desk, arguments: &str) -> String {
    desk.run(&format!("info {arguments}")).1
}

/// Checks that each file, written with `ONE` and `TWO` for the two texts, holds those and no more.
#[track_caller]
fn assert_both_texts(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (arguments, text) in files {
        let name = arguments.split(' ').next().unwrap();
        desk.write(name, text.replace("ONE", ONE).replace("TWO", TWO));
        assert_eq!(texts(&desk, arguments), [ONE, TWO], "{name}");
    }
    desk
}

#[test]
fn ris_is_read_as_exporters_write_it() {
    let desk = Desk::with_case("ris-lines-between-records");
    assert_eq!(
        texts(&desk, "ovid.ris"),
        ["Hedges and bees Bees like hedges", "Ponds Frogs breed"]
    );
    assert_eq!(texts(&desk, "stray-cr.ris"), ["Hedges and bees", "Ponds"]);
    assert_eq!(texts(&desk, "ty-later.ris"), ["Hedges and bees"]);
    let desk = assert_both_texts(&[
        (
            "no-end.ris",
            "1.\nTY  - JOUR\nTI  - ONE\n\nRecord #2 of 2\nProvider: X\nTY  - JOUR\nTI  - TWO\n",
        ),
        (
            "bare-end.txt",
            "TY - JOUR\nTI - ONE\nER\nTY - JOUR\nTI - TWO\nER-\nEF\n",
        ),
        (
            "joined.ris",
            "\u{feff}TY  - JOUR\nTI  - ONE\nER  - \u{feff}TY  - JOUR\nTI  - TWO\nER  -",
        ),
        (
            "glued.ris",
            "TY  - JOUR\nTI  - ONE\nER  -TY  - JOUR\nTI  -TWO\nER  -",
        ),
        (
            "no-type.txt",
            "TI  - ONE\nER  -\n\nAU  - Bee\nN2  - TWO\nER  -\n",
        ),
        (
            "later.ris",
            "TI  - ONE\nTY  - JOUR\n\nTI  - TWO\nTY  - JOUR\n",
        ),
        (
            "spaced.ris",
            "TY  - JOUR\r\r\n\r\nTI  - ONE\n\nER  -\n\n  TY  - JOUR\n\n  ST  - TWO\n\n  ER  -\n",
        ),
        ("pubmed.ris", "PMID- 1\nTI  - ONE\n\nPMID- 2\nTI  - TWO\n"),
        (
            "after.ris",
            "TY  - JOUR\nTI  - ONE\nER  -\nDO  - 10.1/x\n\nTY  - JOUR\nTI  - TWO\nER  -\n",
        ),
    ]);
    assert_eq!(cells(&desk, "after.ris", "doi")[1], "");
    desk.write(
        "wrapped.ris",
        "TY  - JOUR\nAB  - tumours were\nER - positive\n\nin part\nER  -\n",
    );
    assert_eq!(
        texts(&desk, "wrapped.ris"),
        ["tumours were ER - positive in part"]
    );
}

#[test]
fn tables_from_r_keep_their_columns() {
    let desk = Desk::with_case("r-write-table");
    assert_eq!(
        texts(&desk, "row-names.tsv"),
        ["frogs in the pond", "the late train"]
    );
    assert_eq!(
        cells(&desk, "row-names.tsv", "group"),
        json!(["north", "south"])
    );
    assert_mentions(&summary(&desk, "row-names.tsv"), &["took", "row names"]);
    assert_eq!(
        texts(&desk, "backslash.csv"),
        [r#"she said "wait", then left"#]
    );
    let desk = assert_both_texts(&[
        (
            "spaces.txt",
            "\"n\" \"text\"\n\"a\" 3 \"ONE\"\n\"b\" NA \"TWO\"\n",
        ),
        ("vector.txt", "\"x\"\n\"1\" \"ONE\"\n\"2\" \"TWO\"\n"),
        ("no-names.txt", "\"n\" \"speech\"\n3 \"ONE\"\n4 \"TWO\"\n"),
        (
            "headless.txt --no-header",
            "\"1\" \"ONE\" 3\n\"2\" \"TWO\" 4\n",
        ),
        ("unquoted.txt", "n\tspeech\n1\t3\tONE\n2\t4\tTWO\n"),
        (
            "commas.csv",
            "\"id\",\"text\"\r\n\"1\",\"d1\",\"ONE\"\r\n\"2\",\"d2\",\"TWO\"\r\n",
        ),
        (
            "empty-last.csv",
            "\"text\";\"note\"\n\"1\";\"ONE\";\n\"2\";\"TWO\";\n",
        ),
        (
            "trailing.csv",
            "\"id\",\"text\"\n\"1\",\"ONE\",\n\"2\",\"TWO\",\n",
        ),
        (
            "title.csv",
            "\"Feedback\"\n\"Name\",\"Comment\"\n\"Ann\",\"ONE\"\n\"Bo\",\"TWO\"\n",
        ),
    ]);
    assert_eq!(cells(&desk, "spaces.txt", "id"), json!(["a", "b"]));
    assert_eq!(cells(&desk, "commas.csv", "id"), json!(["d1", "d2"]));
    desk.write("stop.txt", "\"x\"\n\"1\" \"frogs\"\n\"2\" \"train\"\n");
    let words =
        desk.vocabulary("commas.csv --topics 2 --min-df 1 --max-df 1.0 --stop-words stop.txt");
    assert!(
        words.contains(&"ponds".into()) && !words.contains(&"frogs".into()),
        "{words:?}"
    );
    let speech = "ant ".repeat(20_000);
    for (header, start) in [
        ("\"n\" \"text\"", "\"1\" 3"),
        ("\"text\" \"n\"", "\"1\""),
        ("\"n\" \"text\"", "3"),
    ] {
        let end = if header.ends_with("n\"") { " 3" } else { "" };
        desk.write("long.txt", format!("{header}\n{start} \"{speech}\"{end}\n"));
        assert_eq!(texts(&desk, "long.txt"), [speech.trim()]);
    }
    // One cell too many in each row is no proof of row names.
    for text in [
        "id,text\n1,ant,bee cow\n2,dog,elk fox\n",
        "id\ttext\n1\tant bee\tx\n2\tcow dog\ty\n",
    ] {
        desk.write("slipped.csv", text);
        assert_mentions(&desk.error("info slipped.csv", 1), &["line 2", "has 3"]);
    }
}

#[test]
fn a_backslash_escapes_only_quotation_marks_and_only_where_they_are_not_doubled() {
    let desk = Desk::new();
    for (cell, text) in [
        (r#""a 5\" nail in C:\temp""#, r#"a 5" nail in C:\temp"#),
        (r#""it is 5\"""#, r#"it is 5""#),
        (r#""in C:\""#, r"in C:\"),
        (r#""say \""hi\"" now""#, r#"say \"hi\" now"#),
    ] {
        desk.write("d.csv", format!("text,n\n{cell},1\n\"end\",2\n"));
        assert_eq!(texts(&desk, "d.csv"), [text, "end"]);
    }
    // The first escape comes late, and at each place around the end of a block.
    for padding in 65_505..65_525 {
        let filler = "x".repeat(padding);
        desk.write(
            "late.csv",
            format!("text,n\nant,{filler}\n\"a \\\"b\\\", c\",2\n"),
        );
        assert_eq!(texts(&desk, "late.csv"), ["ant", r#"a "b", c"#]);
    }
}

#[test]
fn further_header_rows_are_no_documents() {
    let desk = Desk::with_case("extra-header-rows");
    assert_eq!(
        cells(&desk, "orange.tab", "Kind"),
        json!(["nature", "travel"])
    );
    assert_mentions(
        &summary(&desk, "orange.tab"),
        &["3 rows as the header", "discrete, string"],
    );
    let answers = ["longer opening hours please", "more quiet desks upstairs"];
    assert_eq!(
        texts(&desk, "qualtrics-legacy.csv --text-column Q1"),
        answers[..1]
    );
    assert_eq!(texts(&desk, "surveymonkey.csv"), answers);
    assert_eq!(cells(&desk, "surveymonkey.csv", "id"), json!(["1", "2"]));
    assert_eq!(texts(&desk, "surveymonkey.csv --header-rows 1").len(), 3);
    let desk = assert_both_texts(&[
        (
            "values.tab",
            "kind\ttext\nnature travel\tstring\nclass\tmeta\nnature\tONE\ntravel\tTWO\n",
        ),
        (
            "last.csv",
            "n,Rating,\n,Food,Other\n1,good,ONE\n2,bad,TWO\n",
        ),
        ("types.csv", "n,text\nint,string\n1,ONE\n2,TWO\n"),
        (
            "names.csv",
            "StartDate,UserLanguage,text\nStart Date,User Language,Why?\nx,EN,ONE\ny,FR,TWO\n",
        ),
        (
            "merged.csv",
            "n,Rating,,text\n,Food,Room,\n1,good,bad,ONE\n2,bad,good,TWO\n",
        ),
        (
            "joined.csv",
            "\"id\",\"text\"\n1,ONE\n\u{feff}\"id\",\"text\"\n2,TWO\n",
        ),
        (
            "counted.csv --header-rows 3",
            "text\nany\nwords\nONE\nTWO\n",
        ),
    ]);
    assert_mentions(&summary(&desk, "joined.csv"), &["repeat the header: 1"]);
}

#[test]
fn a_first_document_that_is_unlike_the_others_is_kept() {
    let desk = Desk::new();
    let below = "31,4,fine food\n".repeat(6);
    for (first, is_doubtful) in [
        ("unknown,3,good", false),
        ("NA,NA,good", false),
        ("none,none,good", true),
        ("Age,,Why?", true),
        ("Age,Day,Why?", true),
        ("Prefer not to say,Never,Loved it", true),
    ] {
        desk.write("d.csv", format!("age,stars,text\n{first}\n{below}"));
        assert_eq!(texts(&desk, "d.csv").len(), 7, "{first}");
        assert_eq!(
            summary(&desk, "d.csv").contains("--header-rows 2"),
            is_doubtful,
            "{first}"
        );
    }
    desk.write(
        "few.csv",
        "text,age,visits\nLoved it,Prefer not to say,Never\nToo noisy,34,2\nMore desks,51,4\n",
    );
    assert_eq!(texts(&desk, "few.csv").len(), 3);
    assert_mentions(&summary(&desk, "few.csv"), &["--header-rows 2"]);
    desk.write("words.csv", "text\ntext\nstring\nold time\n");
    assert_eq!(texts(&desk, "words.csv").len(), 3);
}

#[test]
fn documents_are_found_inside_json() {
    let desk = Desk::with_case("json-nested-documents");
    let messages = ["ferry at noon", "bring a coat", "rain later"];
    assert_eq!(texts(&desk, "telegram.json"), messages[..2]);
    assert_eq!(texts(&desk, "pages.jsonl"), messages);
    assert_eq!(
        texts(&desk, "pages.jsonl --text-column data.text"),
        messages
    );
    assert_mentions(&summary(&desk, "pages.jsonl"), &["the list `data`"]);
    let whole = ["the old bridge will close for repairs"];
    assert_eq!(texts(&desk, "stream.jsonl"), whole);
    assert_mentions(
        &summary(&desk, "stream.jsonl"),
        &["`extended_tweet.full_text`"],
    );
    assert_eq!(
        texts(&desk, "stream.jsonl --text-column extended_tweet.full_text"),
        whole
    );
    assert_eq!(
        texts(&desk, "stream.jsonl --text-column text"),
        ["the old bridge will clo…"]
    );
    let lines =
        |values: &[Value]| String::from_iter(values.iter().map(|value| format!("{value}\n")));
    let page = |text| json!({"data": [{"text": text}], "includes": {"tweets": [{"text": "a much longer quoted tweet, which is no result"}]}});
    let chat = |text| json!({"name": "A B", "id": 1, "messages": [{"id": 1, "type": "message", "text": text}]});
    let post = |text| json!({"id": 1, "body": text, "tags": [{"text": "a tag that is longer than the body of the post"}]});
    let tweet = |text| json!({"tweet": {"full_text": text, "tags": [{"text": "tag"}]}});
    let turns = |a, b| json!({"id": a, "turns": [{"role": "x", "content": a}, {"content": b}]});
    let said = |a, b| json!({"turns": [{"role": "user", "text": a}, {"role": "bot", "text": b}]});
    let tagged = |text: &str| json!({"tokens": Vec::from_iter(text.split(' ')), "entities": [{"text": "x"}]});
    let cut = json!({"text": "frogs breed… https://t.co/x", "note_tweet": {"text": "ONE"}});
    let glued = json!({"text": ["the tr", {"type": "bold", "text": "ain"}, " was late"]});
    assert_both_texts(&[
        ("empty-page.jsonl", &lines(&[json!({"meta": {}}), page("ONE"), json!({"meta": {}}), page("TWO")])),
        ("array.json", &json!([page("ONE"), page("TWO")]).to_string()),
        ("hits.json", &json!({"took": 3, "hits": {"hits": [{"_source": {"body": "ONE"}}, {"_source": {"body": "TWO"}}]}}).to_string()),
        ("chats.json", &json!({"about": "x", "chats": {"list": [chat("ONE"), chat("TWO")]}}).to_string()),
        ("posts.jsonl", &lines(&[post("ONE"), post("TWO")])),
        ("archive.json", &json!([tweet("ONE"), tweet("TWO")]).to_string()),
        ("turns.jsonl --text-column turns.content", &lines(&[turns("frogs breed", "in ponds"), turns("the train", "was late")])),
        ("second.jsonl --text-column turns.1.content", &lines(&[turns("a", "ONE"), turns("b", "TWO")])),
        ("said.jsonl", &lines(&[said("frogs breed", "in ponds"), said("the train", "was late")])),
        ("tagged.jsonl", &lines(&[tagged(ONE), tagged(TWO)])),
        ("parts.jsonl", &lines(&[cut, glued])),
        ("sentences.jsonl", &lines(&[json!({"text": [["frogs", "breed"], ["in", "ponds"]]}), json!({"text": [{"text": "the train"}, {"image": 1}, {"text": "was late"}]})])),
    ]);
    let retweet = json!({"text": "RT @ann: frogs breed in p…", "retweeted_status": {"text": ONE}});
    desk.write("retweet.jsonl", lines(&[retweet]));
    assert_eq!(texts(&desk, "retweet.jsonl"), [format!("RT @ann: {ONE}")]);
    desk.write("object.jsonl", lines(&[json!({"text": {"rendered": ONE}})]));
    assert_mentions(
        &desk.error("info object.jsonl", 1),
        &["--text-column text.rendered"],
    );
}

#[test]
fn every_column_option_takes_a_dotted_path() {
    let desk = Desk::new();
    let post = |key, kind, text| json!({"post": {"body": text}, "meta": {"key": key, "kind": kind, "day": "2024-03-05"}});
    desk.write(
        "d.jsonl",
        format!("{}\n{}\n", post("a", "x", ONE), post("b", "y", TWO)),
    );
    let options = "--text-column post.body --id-column meta.key --label-column meta.kind --date-column meta.day";
    let found = &documents(&desk, &format!("d.jsonl {options} --where meta.kind=y"))[0];
    assert_eq!(
        json!([
            found["id"],
            found["label"],
            found["period"],
            found["tokens"][1]
        ]),
        json!(["b", "y", "2024-03", "train"])
    );
    assert_mentions(
        &desk.error("info d.jsonl --text-column post.title", 1),
        &["no column `post.title`"],
    );
    desk.run("prepare d.jsonl --text-column post.body -o d.slc");
    let kept = desk.json("export d.slc --format jsonl --where meta.kind=y --keep-columns meta.key");
    assert_eq!(json!([kept.len(), kept[0]["meta.key"]]), json!([1, "b"]));
    assert_mentions(
        &desk.error("info d.slc --where meta.sort=y", 1),
        &["no column `meta.sort`"],
    );
    desk.run("train tfidf d.jsonl --text-column post.body --keep-all -o m.slm");
    assert_mentions(
        &desk.run("transform m.slm d.jsonl").1,
        &["`post.body`", "as in training"],
    );
}

#[test]
fn lists_that_were_written_as_strings_are_read_as_lists() {
    let desk = Desk::with_case("token-lists-as-strings");
    assert_eq!(
        texts(&desk, "tokens.csv"),
        ["new_york pizza", "pizza new_york"]
    );
    assert!(!summary(&desk, "tokens.csv --pretokenized").contains("warning"));
    assert_mentions(
        &summary(&desk, "tokens.csv"),
        &["warning", "`new_york`", "--pretokenized"],
    );
    let cases = [
        (r#"['it', "isn't", 'caf\xe9', 'a\nb']"#, "it isn't café a b"),
        ("['ant' 'bee'\n 'cow']", "ant bee cow"),
        (r#"["ant", "\ud83d\udc1d"]"#, "ant 🐝"),
        (r#"c("ant", "bee")"#, "ant bee"),
        ("(u'ant', u'bee')", "ant bee"),
        ("[['ant'], ['bee', 'cow']]", "ant bee cow"),
        ("[]", ""),
        ("character(0)", ""),
        ("[laughs]", "[laughs]"),
        ("[1] 'ant' and [2]", "[1] 'ant' and [2]"),
    ];
    let rows = cases.map(|(cell, _)| format!("\"{}\"\n", cell.replace('"', "\"\"")));
    desk.write("d.csv", format!("text\n{}", rows.concat()));
    assert_eq!(texts(&desk, "d.csv"), cases.map(|case| case.1));
    let held = Corpus::load(
        semlat::input::InMemory::texts([cases[1].0]),
        &Default::default(),
        Tokenizer::Pretokenized,
        &Silent,
    );
    assert!(held.unwrap().words().iter().eq(["ant", "bee", "cow"]));
    desk.write("lines.txt", "['ant', 'bee']\n['cow' ... 'dog']\n");
    assert_eq!(texts(&desk, "lines.txt"), ["ant bee", "cow dog"]);
    assert_mentions(&summary(&desk, "lines.txt"), &["warning", "`...`"]);
}

#[test]
fn fasttext_lines_give_a_label_and_a_text_without_it() {
    let desk = assert_both_texts(&[
        ("first.txt", "__label__nature ONE\n__label__travel\tTWO\n"),
        ("last.train", "ONE __label__nature\nTWO __label__travel\n"),
        (
            "several.txt",
            "__label__nature ONE\n__label__travel __label__rail TWO\n",
        ),
        (
            "table.txt",
            "label\ttext\n__label__a\tONE\n__label__b\tTWO\n",
        ),
    ]);
    for name in ["first.txt", "last.train"] {
        assert_eq!(cells(&desk, name, "label"), json!(["nature", "travel"]));
    }
    assert_mentions(
        &desk.error("train nb several.txt -o m.slm", 1),
        &["several", "travel", "rail"],
    );
}
