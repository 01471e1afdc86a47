//! What semlat decides about its input is shown, and what it reads is checked for being what it claims.

use serde_json::{Value, json};

use crate::support::*;

/// Each document's tokens, joined by spaces.
fn texts(desk: &Desk, arguments: &str) -> Vec<String> {
    let rows = desk.json(&format!("export {arguments} --format jsonl"));
    let joined = |row: &Value| {
        let tokens = row["tokens"].as_array().unwrap().iter();
        Vec::from_iter(tokens.map(|token| token.as_str().unwrap())).join(" ")
    };
    rows.iter().map(joined).collect()
}

fn summary(desk: &Desk, arguments: &str) -> String {
    desk.run(&format!("info {arguments}")).1
}

const REMARKS: [&str; 4] = [
    "the room was cold",
    "breakfast came late again",
    "we loved the garden",
    "nobody answered the phone",
];

/// A table with [`REMARKS`] in the column `name`, beside a column whose cells `other` makes.
fn table(name: &str, other_name: &str, other: impl Fn(usize) -> String) -> String {
    let rows = REMARKS
        .iter()
        .enumerate()
        .map(|(row, remark)| format!("{row},{remark},\"{}\"\n", other(row).replace('"', "\"\"")));
    format!("n,{name},{other_name}\n{}", String::from_iter(rows))
}

#[test]
fn a_canned_reply_and_a_list_of_members_are_not_the_text() {
    let desk = Desk::with_case("wrong-column-guessed");
    assert_eq!(
        texts(&desk, "reviews.csv"),
        ["crashes on login", "love it", "too many ads"]
    );
    assert_mentions(
        &summary(&desk, "reviews.csv"),
        &["took", "`content`", "`crashes on login`"],
    );
    assert_eq!(texts(&desk, "slack"), ["ferry at noon"]);
    desk.write(
        "slack/users.json",
        r#"[{"id": "U1", "title": "keeps the boats in good repair"}]"#,
    );
    assert_eq!(texts(&desk, "slack"), ["ferry at noon"]);
}

#[test]
fn longer_cells_that_are_not_varied_prose_lose_to_short_remarks() {
    type Cell = fn(usize) -> String;
    let others: [(&str, Cell); 5] = [
        ("links", |row| {
            format!("https://example.org/a/b/{row} https://example.org/c/d/{row} ").repeat(5)
        }),
        ("extra", |row| {
            json!({"note": format!("some words of note {row} in a record of their own")})
                .to_string()
        }),
        ("people", |row| {
            json!(Vec::from_iter((0..30).map(|n| format!("U{row}A{n}")))).to_string()
        }),
        ("asked", |_| "What did you think of it?".to_owned()),
        ("postal_address", |row| {
            let town = [
                "North Leeds",
                "East Grinstead",
                "Little Snoring",
                "Much Wenlock",
            ][row];
            format!("{row} High Street, {town}, West Yorkshire, United Kingdom")
        }),
    ];
    let desk = Desk::new();
    for (name, cell) in others {
        desk.write("d.csv", table("comments", name, cell));
        assert_eq!(texts(&desk, "d.csv"), REMARKS, "{name}");
    }
    for (name, cell) in &others[..4] {
        desk.write("d.csv", table("q7", name, cell));
        assert_eq!(texts(&desk, "d.csv"), REMARKS, "{name}");
    }
}

#[test]
fn a_name_decides_between_columns_of_prose_only_where_the_other_is_someone_elses() {
    let desk = Desk::new();
    let longer = |row: usize| {
        format!(
            "{} and {}",
            REMARKS[3 - row],
            [
                "so it was",
                "we agree there",
                "that is true",
                "it is a pity"
            ][row]
        )
    };
    for other in ["user_description", "replyText"] {
        desk.write("d.csv", table("full_text", other, longer));
        assert_eq!(texts(&desk, "d.csv"), REMARKS, "{other}");
    }
    for other in ["story", "body"] {
        desk.write("d.csv", table("content", other, longer));
        assert_mentions(
            &desk.error("info d.csv", 1),
            &[
                "--text-column",
                "`content` could be the text, such as `the room was cold`",
                &format!("`{other}` could be"),
            ],
        );
    }
    // A notice is not the text, though no other column is wordy.
    let rows = "yes,all rights are reserved by the owner of this form\n".repeat(5);
    desk.write("d.csv", format!("agreed,notice\n{rows}"));
    assert_mentions(&desk.error("info d.csv", 1), &["--text-column"]);
}

#[test]
fn placeholders_are_empty_texts_and_are_counted() {
    let desk = Desk::with_case("placeholder-text");
    assert_eq!(texts(&desk, "posts.csv")[1..], ["", ""]);
    assert_mentions(&summary(&desk, "posts.csv"), &["`[removed]`", "2 cells"]);
    assert_eq!(
        texts(
            &desk,
            "posts.csv --text-column title --text-column selftext"
        )[1],
        "desk"
    );
    assert_eq!(texts(&desk, "posts.csv --keep-na")[1], "removed");
    assert_eq!(texts(&desk, "refs.ris"), ["newts in ponds"]);
    desk.write(
        "d.txt",
        "[ Removed by Reddit ]\nremoved\n<Media omitted>\nit was [deleted]\n[laughs]\n",
    );
    assert_eq!(
        texts(&desk, "d.txt"),
        ["", "removed", "", "it was deleted", "laughs"]
    );
    assert_mentions(&summary(&desk, "d.txt"), &["took", "empty documents: 2"]);
}

#[test]
fn twice_encoded_text_is_named_and_left_as_it_is() {
    let desk = Desk::with_case("mojibake-no-warning");
    for name in ["flat.json", "messages.json"] {
        assert_mentions(
            &summary(&desk, name),
            &["warning", "twice encoded", "`Ã¼` for `ü`", "3 of 3"],
        );
        assert!(!texts(&desk, name)[0].contains("brücke"));
    }
    let sound = [
        "die Brücke ist geöffnet",
        "we’re here",
        "мост открыт",
        "橋は開いています",
        "żółta łódź",
    ];
    for text in sound {
        for label in ["windows-1252", "macintosh", "windows-1251"] {
            let encoding = semlat::input::Encoding::for_label(label.as_bytes()).unwrap();
            desk.write("d.txt", encoding.decode(text.as_bytes()).0.as_bytes());
            assert_mentions(&summary(&desk, "d.txt"), &["twice encoded", label]);
        }
    }
    let lookalikes = [
        "viel Spaß…",
        "JOSÉ’S CAFÉ",
        "«\u{a0}été\u{a0}»",
        "NÃO É A IRMÃ",
        "Её дом там",
    ];
    desk.write("d.txt", [sound, lookalikes].concat().join("\n"));
    assert!(!summary(&desk, "d.txt").contains("twice"));
}

#[test]
fn text_that_is_not_cut_into_tokens_is_noticed() {
    let desk = Desk::new();
    for text in [
        "Frogs sing, and newts listen.\nThe train was late.\n",
        "frog,newt,pond\ntrain,ticket\n",
        "青蛙在池塘里唱歌。\n火车晚点了，我们等。\n",
    ] {
        desk.write("d.txt", text);
        assert_mentions(
            &summary(&desk, "d.txt --pretokenized"),
            &["does not look tokenised"],
        );
    }
    desk.write(
        "d.txt",
        "Mr. Frog sings , and newts listen .\n12 7 1,000 c++ new_york\n",
    );
    assert_eq!(summary(&desk, "d.txt --pretokenized"), "");
}

#[test]
fn the_words_of_counts_and_of_vectors_must_be_words() {
    let desk = Desk::new();
    desk.write("d.ldac", "2 0:1 1:2\n1 2:1\n");
    for (words, status, cause) in [
        (
            "1;ant\n2;bee\n3;cow\n",
            1,
            "numbers beside them, as in `3;cow`",
        ),
        ("ant:9\nbee:7\ncow:5\n", 1, "numbers beside them"),
        (
            "\"1\",\"ant\"\n\"2\",\"bee\"\n\"3\",\"cow\"\n",
            1,
            "numbers beside them",
        ),
        ("\"ant\"\n\"bee\"\n\"cow\"\n", 1, "in quotation marks"),
        ("90\n70\n50\n", 0, "only numbers"),
    ] {
        desk.write("words.txt", words);
        let message = desk.error("info d.ldac --vocabulary words.txt", status);
        assert_mentions(&message, &["words.txt", cause]);
    }
    desk.write("words.txt", "1990\nwindows 95\n'tis\n");
    assert_eq!(summary(&desk, "d.ldac --vocabulary words.txt"), "");
    for (vectors, cause) in [
        (
            "0,ant 0.5 0.1\n1,bee 0.2 0.3\n2,cow 0.1 0.9\n",
            "numbers beside them",
        ),
        ("0.7 0.5 0.1\n-0.4 0.2 0.3\n", "only numbers"),
    ] {
        desk.write("v.txt", vectors);
        assert_mentions(&desk.run("import v.txt -o v.slm").1, &["warning", cause]);
    }
}

#[test]
fn a_layout_that_the_name_does_not_tell_is_shown() {
    let desk = Desk::new();
    let commas = "id,text\na,ants build nests\nb,bees make honey\n";
    desk.write("plain.csv", commas);
    assert_eq!(summary(&desk, "plain.csv"), "");
    for (name, delimiter, note) in [
        ("d.csv", ";", "semicolons"),
        ("d.tsv", ",", "commas"),
        ("d.txt", ",", "commas"),
        ("d.txt", "\t", "tabs"),
    ] {
        desk.write(name, commas.replace(',', delimiter));
        assert_mentions(&summary(&desk, name), &["took", note, "`id`, `text`"]);
    }
    desk.write(
        "mail.txt",
        "From: ann@example.org\nTo: bo@example.org\nSubject: ferry\n\nat noon\n",
    );
    assert_mentions(&summary(&desk, "mail.txt"), &["took", "one mail message"]);
    desk.write("counts.dat", "2 0:1 1:2\n1 1:1\n");
    desk.write("counts.dat.vocab", "ant\nbee\n");
    assert_mentions(
        &summary(&desk, "counts.dat"),
        &["as LDA-C's", "counts.dat.vocab, starting with `ant`"],
    );
}

#[test]
fn two_digit_years_stop_for_their_order() {
    let desk = Desk::with_case("date-two-digit-year-first");
    for (name, expected) in [
        ("dots.csv", ["2016-04", "2016-05", "2016-05"]),
        ("slashes.csv", ["2023-11", "2024-03", "2024-03"]),
        ("hyphens.csv", ["2023-11", "2024-03", "2024-03"]),
    ] {
        let message = desk.error(&format!("info {name} --date-column date"), 1);
        assert_mentions(&message, &["--date-order year-first"]);
        let rows = desk.json(&format!(
            "export {name} --format jsonl --date-order year-first --keep-columns period"
        ));
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| row["period"].as_str().unwrap())),
            expected
        );
    }
}
