use std::collections::{BTreeMap, BTreeSet};

use semlat::corpus::{DocumentLimit, LanguageChoice, VocabularyOptions};
use semlat::testing::Planted;
use semlat::text::Language;
use semlat::{Corpus, Tokenizer, Vocabulary};

use crate::support::*;

#[test]
fn limits_match_a_brute_force_count() {
    let planted = Planted {
        documents: 100,
        mean_tokens: 30,
        topics: 4,
        words: 500,
        seed: 1,
    };
    let mut truth = BTreeMap::<String, (u64, BTreeSet<usize>)>::new();
    for (document, text) in planted.texts().enumerate() {
        for word in text.split_whitespace() {
            let (count, documents) = truth.entry(word.to_owned()).or_default();
            *count += 1;
            documents.insert(document);
        }
    }
    let mut expected: Vec<(&str, u64, u64)> = truth
        .iter()
        .map(|(w, (n, d))| (&**w, *n, d.len() as u64))
        .collect();
    expected.retain(|&(word, count, documents)| {
        word.len() >= 3 && count >= 8 && (7..=29).contains(&documents)
    });
    expected.sort_by_key(|&(_, count, _)| std::cmp::Reverse(count));
    assert!(expected.len() > 40);

    let options = VocabularyOptions {
        keep_all: true,
        min_length: Some(3),
        min_count: Some(8),
        min_df: Some(DocumentLimit::Share(0.07)),
        max_df: Some(DocumentLimit::Share(0.29)),
        ..Default::default()
    };
    for max_words in [None, Some(40)] {
        let corpus = planted.corpus();
        let vocabulary = Vocabulary::build(
            &corpus,
            &VocabularyOptions {
                max_words,
                ..options.clone()
            },
        )
        .unwrap();
        let found = (0..vocabulary.len()).map(|w| {
            (
                &vocabulary.words()[w],
                vocabulary.counts()[w],
                vocabulary.document_counts()[w],
            )
        });
        assert_eq!(
            Vec::from_iter(found),
            expected[..max_words.unwrap_or(expected.len())]
        );
        let removed: u64 = vocabulary.report().removed.iter().map(|r| r.tokens).sum();
        assert_eq!(
            removed + vocabulary.counts().iter().sum::<u64>(),
            corpus.token_count() as u64
        );
    }
}

#[test]
fn the_stop_list_follows_the_language() {
    let cases = [
        (
            "English",
            "The farmer's dog was sleeping in the barn, and it would not come to the house.",
            "farmer",
            "would",
        ),
        (
            "German",
            "Der Hund schläft in der Scheune, und die Katze ist nicht mit dem Bauern auf das Feld gegangen.",
            "hund",
            "nicht",
        ),
        (
            "French",
            "Le chien dort dans la grange, et l'oiseau chante sur le toit de la maison avec les enfants.",
            "oiseau",
            "dans",
        ),
        (
            "Spanish",
            "El perro duerme en el granero y los niños juegan con la pelota porque hace mucho calor.",
            "perro",
            "porque",
        ),
        (
            "Russian",
            "Собака спит в сарае, а кошка не хочет выходить на улицу, потому что там очень холодно.",
            "собака",
            "что",
        ),
        (
            "Turkish",
            "Köpek bahçede uyuyor ve çocuklar İstanbul'da çok güzel bir gün için dışarı çıkıyor.",
            "istanbul",
            "için",
        ),
        (
            "Hindi",
            "किसान खेत में काम कर रहा है और बच्चे घर के बाहर खेल रहे हैं।",
            "किसान",
            "और",
        ),
        (
            "Chinese",
            "农民在田里工作，但是孩子们和他们的老师在学校里学习。",
            "学校",
            "但是",
        ),
        (
            "Japanese",
            "農家の人は畑で働いていますが、子供たちは学校で勉強しています。",
            "学校",
            "の",
        ),
    ];
    for (name, text, content, function) in cases {
        let corpus = Corpus::from_texts([text], Tokenizer::Unicode);
        let vocabulary = Vocabulary::build(&corpus, &Default::default()).unwrap();
        let language: Language = name.parse().unwrap();
        assert_eq!(language.to_string(), name);
        assert_eq!(
            vocabulary.report().language,
            Some((language, LanguageChoice::Detected))
        );
        let words: Vec<&str> = vocabulary.words().iter().collect();
        assert!(
            words.contains(&content) && !words.contains(&function),
            "{words:?}"
        );
    }
}

#[test]
fn a_few_words_are_not_taken_for_a_language_that_lists_one_of_them() {
    let corpus = Corpus::from_texts(["ant bee dog fox gnu hen"], Tokenizer::Unicode);
    assert_eq!(
        Vocabulary::build(&corpus, &Default::default())
            .unwrap()
            .len(),
        6
    );
}

#[test]
fn the_language_is_named_in_the_summary_and_can_be_overridden() {
    let desk = Desk::new();
    desk.write("d.txt", "the old man will die in the war\n");
    assert_mentions(
        &desk.run("train lda d.txt -o m.slm").1,
        &["English, detected", "English stop words: 3 words"],
    );
    assert_eq!(desk.vocabulary("d.txt"), ["die", "man", "old", "war"]);
    assert_eq!(desk.vocabulary("d.txt --language de"), ["old", "the"]);
    assert_eq!(
        desk.vocabulary("d.txt --extra-stop-words Old,MAN"),
        ["die", "war"]
    );
    assert_mentions(
        &desk.error("train lda d.txt --extra-stop-words typo.txt -o m.slm", 1),
        &["typo.txt"],
    );
    assert_mentions(
        &desk.error("train lda d.txt --language elvish -o m.slm", 2),
        &["--stop-words"],
    );
}

#[test]
fn default_limits_trim_but_never_gut_a_corpus() {
    let desk = Desk::new();
    let line = |d: usize| format!("common once{d} fifth{0} fifth{0} half{1}\n", d % 5, d % 2);
    desk.write("d.txt", (0..50).map(line).collect::<String>());
    assert_eq!(
        desk.vocabulary("d.txt"),
        [
            "fifth0", "fifth1", "fifth2", "fifth3", "fifth4", "half0", "half1"
        ]
    );
    assert_eq!(desk.vocabulary("d.txt --max-df 1").len(), 8);
    assert_eq!(desk.vocabulary("d.txt --keep-all").len(), 58);
    desk.write("same.txt", "ant bee\n".repeat(50));
    assert_eq!(desk.vocabulary("same.txt"), ["ant", "bee"]);
}

#[test]
fn new_text_is_read_as_the_training_text_was() {
    let desk = Desk::new();
    desk.write("d.txt", "The Moon's orbit is not the moon\n");
    desk.run("train lda d.txt -o m.slm");
    assert_eq!(desk.json("info m.slm")[0]["tokens"], 3);
    assert_eq!(desk.json("transform m.slm d.txt")[0]["tokens"], 3);

    desk.run("train lda d.txt --pretokenized --keep-all -o exact.slm");
    assert_eq!(desk.json("transform exact.slm d.txt")[0]["tokens"], 7);
    desk.run("prepare d.txt -o d.slc");
    assert_mentions(
        &desk.error("transform exact.slm d.slc", 1),
        &["--pretokenized"],
    );
}

#[test]
fn a_stop_list_is_utf8_or_in_the_documents_encoding_and_an_idle_one_is_reported() {
    let desk = Desk::new();
    desk.write("d.txt", b"caf\xe9 cake\n");
    desk.write("stop.txt", "café\n");
    assert_eq!(
        desk.vocabulary("d.txt --encoding cp1252 --stop-words stop.txt"),
        ["cake"]
    );
    let train = "train lda d.txt --encoding cp1252 -o m.slm";
    desk.write("old.txt", b"caf\xe9\n");
    assert_eq!(
        desk.vocabulary("d.txt --encoding cp1252 --stop-words old.txt"),
        ["cake"]
    );
    assert_mentions(
        &desk.error("train lda stop.txt --stop-words old.txt -o m.slm", 1),
        &["old.txt, line 1", "--encoding"],
    );
    assert_mentions(
        &desk.run(&format!("{train} --extra-stop-words stoplist")).1,
        &["removed nothing"],
    );
}
