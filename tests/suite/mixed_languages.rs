//! A corpus in several languages loses the small words of each, and keeps its content words.

use crate::support::*;

const SMALL_WORDS: [&str; 8] = ["the", "that", "la", "dans", "est", "les", "le", "sont"];

fn has(words: &[String], word: &str) -> bool {
    words.iter().any(|known| known == word)
}

#[test]
fn a_second_language_is_noticed_and_its_stop_list_applied() {
    let desk = Desk::with_case("mixed-language-no-warning");
    for (options, how) in [("", "detected"), (" --language en,French", "as given")] {
        for more in ["", " --phrases"] {
            let words = desk.vocabulary(&format!("mix.txt{options}{more}"));
            assert!(
                !SMALL_WORDS.iter().any(|word| has(&words, word)),
                "{words:?}"
            );
            assert!(has(&words, "grenouilles") && has(&words, "frogs"));
            assert_eq!(desk.json("info v.slm")[0]["language"], "English, French");
        }
        let (_, summary) = desk.run(&format!("train tfidf mix.txt{options} -o t.slm"));
        assert_mentions(
            &summary,
            &[&format!("English and French, {how}"), "French stop words"],
        );
        let (_, summary) = desk.run("search t.slm mix.txt dans gare");
        assert_mentions(&summary, &["dans (a stop word in French)"]);
    }
    assert!(has(&desk.vocabulary("mix.txt --language en"), "dans"));
    let (_, summary) = desk.run("train tfidf mix.txt --stem -o t.slm");
    assert_mentions(&summary, &["warning: --stem", "English"]);
}

#[test]
fn each_language_cuts_its_own_clitics_in_training_and_in_new_text() {
    let desk = Desk::new();
    desk.write("d.txt", "the moon's rim\nl'état dell'arte\n");
    for languages in ["en,fr,it", "it,fr,en"] {
        let words = desk.vocabulary(&format!("d.txt --language {languages}"));
        assert_eq!(words, ["arte", "moon", "rim", "état"]);
    }
    desk.run("train tfidf d.txt --language en,fr -o t.slm");
    assert_eq!(desk.json("search t.slm d.txt d'état")[0]["id"], "2");
}

#[test]
fn a_content_word_of_the_main_language_is_never_dropped_unseen() {
    let desk = Desk::with_case("mixed-language-no-warning");
    let cars = "My old car is in the garage and it will not start in the cold\n".repeat(4);
    let french = "Les enfants sont dans la maison car il pleut sur la ville\n";
    desk.write("d.txt", desk.text("mix.txt") + &cars + french);
    let words = desk.vocabulary("d.txt");
    assert!(has(&words, "car") && !has(&words, "dans"), "{words:?}");
    let (_, summary) = desk.run("train tfidf d.txt --language en,fr -o t.slm");
    assert_mentions(&summary, &["also used in the English text: car"]);
}

#[test]
fn a_quotation_is_not_a_second_language() {
    let desk = Desk::with_case("mixed-language-no-warning");
    let text = desk.text("mix.txt");
    let english = String::from_iter(text.split_inclusive('\n').take(4));
    desk.write("d.txt", english.repeat(40) + &text);
    let (_, summary) = desk.run("train tfidf d.txt -o t.slm");
    assert_mentions(&summary, &["English, detected"]);
}
