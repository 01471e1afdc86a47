//! Stop lists, seed words, names and judgements, in the forms that people and spreadsheets save them.

use semlat::testing::{read_seed_words, read_topic_names, read_word_list};

use crate::support::*;

fn seeds(name: &str, text: &str) -> Result<Vec<String>, String> {
    let topics = read_seed_words(&Desk::new().write(name, text)).map_err(|e| e.to_string())?;
    let spelt = topics
        .iter()
        .map(|t| format!("{}={}", t.name.to_lowercase(), t.words.join(" ")));
    Ok(spelt.collect())
}

fn words(name: &str, text: &str) -> Vec<String> {
    let desk = Desk::new();
    read_word_list(&desk.write(name, text)).unwrap()
}

#[test]
fn side_files_from_excel_are_read_and_echoed() {
    let desk = Desk::with_case("side-files-from-excel");
    let vocabulary = desk.vocabulary("docs.csv --extra-stop-words stop.xlsx");
    assert!(vocabulary.contains(&"frogs".into()) && !vocabulary.contains(&"pond".into()));
    let (_, summary) =
        desk.run("train lda docs.csv -k 3 --iterations 2 --seed-words seeds.xlsx -o s.slm");
    assert_mentions(
        &summary,
        &["seeds.xlsx as seed words", "`water` (pond frogs)"],
    );
    desk.run("train lda docs.csv -k 3 --iterations 2 -o m.slm");
    for file in ["names.xlsx", "names-sep.csv"] {
        let command = format!("topics m.slm --names {file}");
        let names = Vec::from_iter(desk.json(&command).iter().map(|row| row["name"].clone()));
        assert_eq!(names, ["water", "", ""], "{file}");
        assert_mentions(&desk.run(&command).1, &["0 `water`"]);
    }
}

#[test]
fn a_seed_table_that_reads_both_ways_is_refused_and_either_fix_settles_it() {
    let desk = Desk::with_case("seeds-column-per-topic");
    let message = desk.error("train lda docs.csv --seed-words seeds.csv -o m.slm", 1);
    assert_mentions(&message, &["rows", "columns", "`topic,words`", "`pond:`"]);
    let grid = desk.text("seeds.csv");
    let by_row = seeds("s.csv", &format!("topic,words\n{grid}")).unwrap();
    assert_eq!(by_row[1], "frogs=ticket violin");
    let marked = grid.replacen("pond,train,concert", "pond:,train:,concert:", 1);
    assert_eq!(
        seeds("s.csv", &marked).unwrap(),
        [
            "pond=frogs newts reeds",
            "train=ticket platform station",
            "concert=violin cello piano"
        ]
    );
}

#[test]
fn seed_tables_show_their_layout_by_their_shape_or_their_format() {
    for (name, text) in [
        ("s.csv", "Sky,Food\nstar,bread\nmoon,cake\nsun,\n"),
        (
            "s.csv",
            "Food for thought\n\nsky;food\nstar;bread\nmoon;cake\nsun;\n",
        ),
        (
            "s.csv",
            "\"\",\"sky\",\"food\"\n\"1\",\"star\",\"bread\"\n\"2\",\"moon\",\"cake\"\n\"3\",\"sun\",NA\n",
        ),
        ("s.txt", "sky\tfood\nstar\tbread\nmoon\tcake\nsun\t\n"),
        ("s.csv", "sky,star,moon,sun\nfood,bread,cake\n"),
        ("s.csv", ",0,1,2\nsky,star,moon,sun\nfood,bread,cake,\n"),
        (
            "s.csv",
            "sep=;\nSeeds;\ntopic;word\nsky;star\n;moon\n;sun\nfood;bread\n;cake\n",
        ),
        (
            "s.csv",
            "topic,words\nsky,\"['star', 'moon', 'sun']\"\nfood,\"bread\ncake\"\n",
        ),
        (
            "s.json",
            r#"{"sky": ["star", "moon", "sun"], "food": ["bread", "cake"]}"#,
        ),
        (
            "s.json",
            r#"[{"name": "sky", "words": ["star", "moon", "sun"]}, {"name": "food", "words": "bread, cake"}]"#,
        ),
    ] {
        assert_eq!(
            seeds(name, text).unwrap(),
            ["sky=star moon sun", "food=bread cake"],
            "{text}"
        );
    }
}

#[test]
fn names_go_by_position_only_without_any_numbering() {
    let desk = Desk::new();
    let read = |name: &str, text: &str| {
        let names = read_topic_names(&desk.write(name, text), 3);
        let mut names = names.map_err(|error| error.to_string())?;
        names.sort();
        Ok::<_, String>(Vec::from_iter(names.into_iter().map(|(_, name)| name)))
    };
    for (name, text) in [
        ("n.txt", "Topic 2: vote\nTopic 0: sky\nTopic 1: food"),
        ("n.txt", "topic_2\tvote\ntopic_0\tsky\ntopic_1\tfood"),
        ("n.txt", "#2 vote\n(0) sky\nT1 - food"),
        ("n.csv", "vote,2\nsky,0\nfood,1"),
        ("n.csv", "Nummer;Bezeichnung\n2;vote\n0;sky\n1;food"),
        (
            "n.csv",
            "My names\nname,cluster,note\nvote,2.0,\nsky,0.0,x\nfood,1.0,",
        ),
        ("n.csv", ",0\n2,vote\n0,sky\n1,food"),
        ("n.json", r#"{"2": "vote", "0": "sky", "1": "food"}"#),
        ("n.json", r#"["sky", "food", "vote"]"#),
        (
            "n.jsonl",
            "{\"topic\":2,\"name\":\"vote\"}\n{\"topic\":0,\"name\":\"sky\"}\n{\"topic\":1,\"name\":\"food\"}",
        ),
    ] {
        assert_eq!(read(name, text).unwrap(), ["sky", "food", "vote"], "{text}");
    }
    for text in [
        "vote (2)\nsky (0)\nfood (1)",
        "c) vote\na) sky\nb) food",
        "sky\n0 food\nvote",
    ] {
        assert_mentions(&read("n.txt", text).unwrap_err(), &["number"]);
    }
}

#[test]
fn a_word_list_holds_its_entries_and_nothing_else() {
    for (name, text) in [
        (
            "w.txt",
            "the | an article\n | a note, at length\nof # as in\n#words to drop\nnull\n",
        ),
        ("w.txt", "the of null"),
        ("w.txt", "'the', 'of', 'null'"),
        ("w.txt", "the\t1034\nof\t800\nnull\t2\n"),
        ("w.csv", "word,lexicon\nthe,SMART\nof,SMART\nnull,mine\n"),
        (
            "w.csv",
            "\"\",\"x\"\n\"1\",\"the\"\n\"2\",\"of\"\n\"3\",\"null\"\n",
        ),
        (
            "w.csv",
            "sep=;\nMy list;\nWhy;Stop word\ncommon;the\ncommon;of\nnoise;null\n",
        ),
        ("w.json", r#"["the", "of", "null"]"#),
        ("w.json", r#"{"english": ["the", "of", "null"]}"#),
    ] {
        assert_eq!(words(name, text), ["the", "of", "null"], "{text}");
    }
    assert_eq!(
        words("w.txt", "word\n\"\n#metoo\nc#\n,\nclimate change\n"),
        ["word", "\"", "#metoo", "c#", ",", "climate change"]
    );
}

#[test]
fn comments_in_a_stop_list_remove_nothing() {
    let desk = Desk::with_case("stop-list-comments-phrases");
    let left = |list: &str| {
        desk.vocabulary(&format!("docs.txt --keep-all --stop-words {list}"))
            .join(" ")
    };
    assert_eq!(
        left("stop-bar.txt"),
        "change climate first government signed states treaty united"
    );
    assert_eq!(
        left("stop-hash.txt"),
        "and change climate first government of signed states treaty united"
    );
}

#[test]
fn a_phrase_in_a_stop_list_is_removed_and_its_words_stay_elsewhere() {
    let desk = Desk::with_case("stop-list-comments-phrases");
    for options in ["--keep-all", "--stem", "--phrases"] {
        desk.run(&format!(
            "train lda docs.txt {options} --stop-words stop-phrase.txt --iterations 1 -o m.slm"
        ));
        let rows = desk.json("transform m.slm docs.txt");
        let tokens = Vec::from_iter(rows.iter().map(|row| row["tokens"].clone()));
        // The second is `climate change and the change of government`, and the third has `climate`.
        assert_eq!(tokens, [5, 2, 2], "{options}");
        assert_eq!(desk.json("info m.slm")[0]["tokens"], 9, "{options}");
    }
}

#[test]
fn a_count_files_words_may_be_a_table_in_any_order() {
    let desk = Desk::new();
    desk.write("c.ldac", "2 0:1 1:2\n1 2:3\n");
    for (name, text) in [
        ("v.json", r#"{"cow": 2, "ant": 0, "null": 1}"#),
        ("v.csv", "id,word\n3,cow\n1,ant\n2,null\n"),
        ("v.csv", "word\nant\nnull\ncow\n"),
        ("v.csv", "ant\nnull\ncow\n"),
    ] {
        desk.write(name, text);
        desk.run(&format!(
            "train lda c.ldac --vocabulary {name} --keep-all -k 1 --iterations 1 -o m.slm"
        ));
        let words = &desk.json("topics m.slm")[0]["words"];
        assert_eq!(*words, serde_json::json!(["cow", "null", "ant"]), "{text}");
    }
}
