//! Classifiers learn from stop words, and leave them out of their telling words.

use serde_json::Value;

use crate::support::*;

fn telling_words(desk: &Desk, command: &str) -> Vec<String> {
    let rows = desk.json(command);
    let words = rows.iter().flat_map(|row| row["words"].as_array().unwrap());
    words
        .map(|word| word.as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_negation_decides_the_class_in_any_language_and_tells_of_none() {
    let cases = [
        ("en", "this is good", "this is not good", "food film hotel"),
        ("en", "it is good", "it isn't good", "food film hotel"),
        (
            "fr",
            "il est très bon",
            "il n'est pas très bon",
            "repas film vin",
        ),
        (
            "de",
            "das ist gut",
            "das ist nicht gut",
            "essen wetter hotel",
        ),
        ("ru", "это хороший", "это не хороший", "фильм отель ужин"),
    ];
    let desk = Desk::new();
    for (language, praise, blame, nouns) in cases {
        let rows = nouns
            .split(' ')
            .map(|noun| format!("praise,{praise} {noun}\nblame,{blame} {noun}\n"));
        desk.write("d.csv", format!("label,text\n{}", String::from_iter(rows)));
        desk.write("new.txt", format!("{praise}\n{blame}\n"));
        let stop_words = language
            .parse::<semlat::text::Language>()
            .unwrap()
            .stop_words();
        for learner in ["svm", "nb", "svm --stem"] {
            desk.run(&format!(
                "train {learner} d.csv --language {language} -o c.slm"
            ));
            let rows = desk.json("predict c.slm new.txt");
            let labels: Vec<&Value> = rows.iter().map(|row| &row["label"]).collect();
            assert_eq!(labels, ["praise", "blame"], "{learner}: {blame}");
            for term in telling_words(&desk, "topics c.slm") {
                assert!(
                    !term.split(' ').all(|word| stop_words.contains(word)),
                    "{term}"
                );
            }
        }
    }
}

#[test]
fn stop_words_tell_of_no_class_as_stems_or_through_another_model() {
    let desk = Desk::new();
    let rows = "a,this was his willing dog\nb,they are the cats\n".repeat(3);
    desk.write("d.csv", format!("label,text\n{rows}"));
    desk.run("train lsa d.csv --keep-all -k 2 -o all.slm");
    for (options, expected) in [
        ("nb --stem", ["cat", "dog", "will"]),
        ("svm --keep-all --ngrams 1", ["cats", "dog", "willing"]),
        ("svm --features all.slm", ["cats", "dog", "willing"]),
    ] {
        let mut words = telling_words(&desk, &format!("train {options} d.csv -o c.slm"));
        words.sort();
        assert_eq!(words, expected, "{options}");
    }
}

#[test]
fn single_letters_are_features_and_the_users_own_stop_words_are_not() {
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "label,text\nb,ann takes vitamin b\nc,bob takes vitamin c\n",
    );
    desk.write("new.txt", "vitamin b\nvitamin c\nann bob\n");
    desk.run("train svm d.csv --extra-stop-words ann,bob -o c.slm");
    let rows = desk.json("predict c.slm new.txt");
    assert_eq!([&rows[0]["label"], &rows[1]["label"]], ["b", "c"]);
    assert_eq!(rows[2]["tokens"], 0);
}

#[test]
fn an_svm_weighs_short_texts_by_the_logs_of_counts_and_gives_pairs_half() {
    let desk = Desk::new();
    desk.write("d.csv", "label,text\na,not not good\nb,not good\n");
    desk.run("train svm d.csv -o c.slm");
    // Every term that is kept is in both documents, so its inverse document frequency is 1.
    let vector = &desk.json("transform c.slm d.csv")[0]["vector"];
    let ratio = |term: &str| vector[term].as_f64().unwrap() / vector["good"].as_f64().unwrap();
    assert!((ratio("not") - 1.0 - 2f64.ln()).abs() < 1e-5, "{vector}");
    assert!((ratio("not good") - 0.5).abs() < 1e-5, "{vector}");

    let long = "not good ".repeat(30);
    desk.write("d.csv", format!("label,text\na,{long}\nb,{long}\n"));
    desk.run("train svm d.csv -o c.slm");
    let vector = &desk.json("transform c.slm d.csv")[0]["vector"];
    assert_eq!(vector.as_object().unwrap().len(), 2, "{vector}");
}
