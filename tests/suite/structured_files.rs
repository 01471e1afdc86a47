//! A file with a structure that semlat does not read is refused by name, and prose never is.

use crate::support::*;

/// The start of a file of each kind, with a part of the name that it is to be given.
const STRUCTURED: [(&str, &str); 20] = [
    (
        "[05/03/2024, 09:15:01] mum: buy\neggs\n[05/03/2024, 09:16:01] Bo work: ok\n",
        "chat",
    ),
    (
        "[05/03/2024, 09:15:01] Ann: buy\neggs\nmilk\nbread\n[05/03/2024, 09:16:01] Bo: ok\nsee you\nlater today\nbye now\nkiss\n",
        "chat",
    ),
    (
        "WEBVTT\n\n00:01.000 --> 00:03.000\nthe ferry leaves\n",
        "subtitle",
    ),
    (
        "0:00:01.000,0:00:03.000\nthe ferry leaves\n\n0:00:04.000,0:00:05.000\nat noon\n",
        "subtitle",
    ),
    (
        "-DOCSTART- -X- -X- O\n\nAnn NNP B-NP B-PER\nsails VBZ B-VP O\n. . O O\n",
        "CoNLL",
    ),
    (
        "[3/21/24, 9:15:02\u{202f}AM] Ann: ferry at noon\n\u{200e}[3/21/24, 9:16:10\u{202f}AM] Bo: yes\n",
        "chat",
    ),
    (
        "[21.3.2024 klo 9.15.02] Ann: lautta lähtee\n[21.3.2024 klo 9.16.10] Bo: hyvä\n",
        "chat",
    ),
    (
        "    1 of 2 DOCUMENTS\n\nThe Daily Pond\n\nFrogs return to the park\n",
        "Nexis",
    ),
    (
        "Frogs return\nThe Daily Pond\nBody\nThey came back.\nLoad-Date: March 5, 2024\nEnd of Document\n",
        "Nexis",
    ),
    (
        "Frogs return\n312 words\n5 March 2024\nThey came back.\nDocument POND000020240305ek350001a\n",
        "Factiva",
    ),
    (
        "____________\nDocument 1 of 2\n\nFrogs return\n\nFull text: They came back.\n",
        "ProQuest",
    ),
    (
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nTI Frogs\n",
        "Web of Science",
    ),
    (
        "WARC/1.0\r\nWARC-Type: conversion\r\n\r\nFrogs return\r\n",
        "WARC",
    ),
    (
        "<DOC>\n<DOCNO> AP1 </DOCNO>\n<TEXT>\nFrogs return\n</TEXT>\n</DOC>\n",
        "SGML",
    ),
    (
        "<corpus year=\"2024\">\n<item>Frogs return</item>\n</corpus>\n",
        "XML",
    ),
    (
        "% Saved by a\n% reference\n% manager\n%\n%\n@Online{a,\n title = {Frogs},\n}\n",
        "BibTeX",
    ),
    (
        "<posts><post>Frogs return</post><post>Newts stay</post></posts>\n",
        "XML",
    ),
    ("INSERT INTO posts VALUES (1, 'frogs return');\n", "SQL"),
    (".I 1\n.W\nfrogs return\n.I 2\n.W\nnewts stay\n", "SMART"),
    (
        "PT J\nAU Example, A\nTI Frogs return\nER\n",
        "Web of Science",
    ),
];

/// As [`STRUCTURED`], but too short to tell from clean text.
const SHORT: [(&str, &str); 7] = [
    ("Frogs\tNNS\nsing\tVBP\n.\t.\n\nNewts\tNNS\n", "CoNLL"),
    (
        "Ann Example  9:15 AM\nferry at noon\nBo Example  9:16 AM\nbring a coat\n",
        "chat",
    ),
    ("1\tFrogs\tfrog\tNOUN\n2\tsing\tsing\tVERB\n", "CoNLL"),
    (
        "{'id': 1, 'text': 'frogs return'}\n{'id': 2, 'text': 'newts stay'}\n",
        "records",
    ),
    (
        "(S (NP (NNS frogs)) (VP (VBP sing)))\n(S (NP (NNS newts)) (VP (VBP stay)))\n",
        "markup",
    ),
    (
        "item/id: A1\nitem/score: 5\nitem/text: good boots\n\nitem/id: A2\nitem/score: 1\nitem/text: they leak\n",
        "records",
    ),
    (
        "var posts = [\n{\nbody: 'frogs return'\n},\n{\nbody: 'newts stay'\n}\n];\n",
        "markup",
    ),
];

/// Each has a document a line, and something of a structured file's look.
const PROSE: [&str; 20] = [
    "[2024-03-05 09:15:01] Server: started\n[2024-03-05 09:15:02] Database: ready\n",
    "2024-03-05 09:15:01 Server: started\n2024-03-05 09:15:02 Database: ready\n",
    "Open until 9:30\nMore desks please\nClose at 10:00\n",
    "9:30に開けてください\n机を増やしてください\n閉館は10:00です\n",
    "Откройте в 9:30\nБольше столов\nЗакрытие в 10:00\n",
    "Maisto 1:18 Ford Mustang\nLego Technic Crane\nBburago 1:24 Ferrari\n",
    "2024-03-05 09:15:01 INFO: server started\n2024-03-05 09:15:02 ERROR: disk is full\n",
    "[05/03/2024 09:15:01] Warning: low memory\n[05/03/2024 09:15:02] Connection failed: timeout\n",
    "09:15:01 kernel: link is up\n09:15:02 sshd[12]: session opened\n09:15:03 cron: job done\n",
    "Vitamin B-12\nNature Made B-Complex\nMercedes E-Class\n",
    "More desks\n10/10\n100%\n????\nGood\n",
    "Ann: Who goes there?\nBo: A friend.\nCy: Two friends.\nAnn: Come in.\nBo: Thank you.\nCy: It is cold.\n",
    "Q: Where do they live?\nA: In the pond.\nQ: Since when?\nA: Since March.\nQ: Why?\nA: It is warm.\n",
    "ANN: Who goes there?\nBO: A friend.\nCY: Two friends.\nANN: Come in.\nCY: Thank you.\nBO: It is cold.\nANN: So it is.\nBO: Yes.\n",
    "1:10 And the dry land was called earth, and it was said: it is good.\n1:11 And the grass grew.\n1:12 And so did the trees.\n",
    "<p>Frogs return to the park.</p>\n<p>Newts stay.</p>\n<p>Toads leave.</p>\n",
    "RT @ann: frogs!\n@bo they are back\n#pond is full\nRT @cy: newts!\n@ann so they are\n",
    "good\n-\n...\n?\ntoo cold\n-\n",
    "VERY GOOD\nTOO COLD\nNO IDEA\n",
    "the ferry leaves at 9:15\nwe came back at 10:30\nit rained\n",
];

#[test]
fn subtitles_treebanks_chats_and_archives_are_refused_by_name() {
    let desk = Desk::with_case("structured-text-as-lines");
    for (name, kind) in [
        ("talk.srt", "subtitle"),
        ("tree.conllu", "CoNLL"),
        ("chat.txt", "chat export"),
        ("tweets.js", "Twitter archive"),
    ] {
        assert_mentions(
            &desk.error(&format!("info {name}"), 1),
            &[name, kind, "--input-format text"],
        );
        let lines = desk.text(name).lines().count();
        assert_eq!(
            desk.json(&format!("info {name} --input-format text"))[0]["documents"],
            lines
        );
        desk.write(&format!("in/{name}"), desk.read(name));
        assert_mentions(&desk.error("info in", 1), &[name, kind]);
    }
    assert_eq!(
        desk.json("info in --input-format document")[0]["documents"],
        4
    );
}

#[test]
fn a_structure_is_known_without_the_files_name() {
    let desk = Desk::new();
    for (text, kind) in STRUCTURED {
        let output = desk.command("info -").write_stdin(text).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            message.contains(kind) && message.contains("does not read"),
            "{text}\n{message}"
        );
    }
}

#[test]
fn prose_that_looks_a_little_like_one_is_read() {
    let desk = Desk::new();
    for text in PROSE
        .iter()
        .flat_map(|text| [(*text).to_owned(), text.repeat(8)])
    {
        desk.write("d.txt", &text);
        assert_eq!(
            desk.json("info d.txt")[0]["documents"],
            text.lines().count(),
            "{text}"
        );
    }
}

#[test]
fn the_lines_of_a_page_are_not_passed_off_as_documents() {
    let paragraph = "The frogs came back to the pond in the first warm week of March, and\n\
        nobody slept. They sang from dusk until the milk was brought round in\n\
        the morning. The newts, who had never left, bore it as well as they\n\
        could.\n\n";
    let desk = Desk::new();
    desk.write("book.txt", paragraph.repeat(4));
    assert_mentions(
        &desk.run("info book.txt").1,
        &["warning", "--input-format document"],
    );
    desk.write("book.txt", (paragraph.replace('\n', " ") + "\n").repeat(12));
    assert_eq!(desk.run("info book.txt").1, "");
}

#[test]
fn thin_evidence_draws_a_warning_and_more_of_it_a_refusal() {
    let desk = Desk::new();
    for (text, kind) in SHORT {
        desk.write("d.txt", text);
        assert_mentions(
            &desk.run("info d.txt").1,
            &["warning", "--input-format text"],
        );
        desk.write("d.txt", text.repeat(5));
        assert_mentions(&desk.error("info d.txt", 1), &[kind, "does not read"]);
    }
    let fields = "HD Frogs return\nBY Ann\nLP They came back.\n\nHD Newts stay\nBY Bo\nLP They never left.\n";
    desk.write("d.txt", fields);
    assert_mentions(&desk.run("info d.txt").1, &["warning", "records"]);
}

#[test]
fn a_document_in_a_folder_may_start_with_a_time() {
    let desk = Desk::new();
    desk.write("in/a.txt", "10:30 update: the ferry is late\n");
    desk.write("in/b.txt", "frogs return\n");
    assert_eq!(desk.json("info in")[0]["documents"], 2);
}

#[test]
fn timed_lyrics_and_chats_with_tabs_are_refused() {
    let desk = Desk::new();
    desk.write(
        "song.txt",
        "[ti:Ferry]\n[00:12.00]The ferry leaves\n[00:17.20]at dawn\n",
    );
    assert_mentions(&desk.error("info song.txt", 1), &["subtitle"]);
    let turns = "09:15\tAnn\tis the ferry late\n09:16\tBo\tit left at dawn\n";
    desk.write("talk.txt", turns.repeat(3));
    assert_mentions(&desk.error("info talk.txt", 1), &["chat"]);
}

#[test]
fn a_short_chat_is_refused_unless_it_could_be_an_agenda() {
    let desk = Desk::new();
    for chat in [
        "[09:15] <ann> ferry at noon\n[09:16] <bo> bring a coat\n",
        "Ann Example, [21.03.2024 09:15]\nferry at noon\n\nBo, [21.03.2024 09:16]\nbring a coat\n",
        "09:15 Ann: ferry at noon\n09:16 Bo: bring a coat\n09:16 Ann: will do\n",
        "Ann  9:15 AM\nferry at noon\nBo  9:16 AM\nbring a coat\nAnn  9:17 AM\nwill do\n",
    ] {
        desk.write("d.txt", chat);
        assert_mentions(&desk.error("info d.txt", 1), &["chat", "does not read"]);
    }
    desk.write(
        "d.txt",
        "09:00 Keynote: frogs\n10:00 Panel: newts\n11:00 Workshop: ponds\n",
    );
    assert_mentions(&desk.run("info d.txt").1, &["warning", "chat"]);
}
