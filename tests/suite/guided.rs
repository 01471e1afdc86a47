//! Seed words, and topics' names.

use semlat::models::lda::{Alpha, LdaParams, Method};
use semlat::models::topic::SeedTopic;
use semlat::testing::{read_seed_words, read_topic_names};
use semlat::{Engine, Silent};
use statrs::function::gamma::digamma;

use crate::generated::{Story, corpus_of};
use crate::support::*;

fn seed(name: &str, words: &str) -> SeedTopic {
    SeedTopic {
        name: name.to_owned(),
        words: words.split(' ').map(str::to_owned).collect(),
    }
}

/// The part of a lone token that the first of two topics holds. It has three words, and a pseudo-count of 2.
fn part_in_seeded_topic(method: Method, random_seed: u64) -> f64 {
    let vocabulary = whole_vocabulary(&corpus_of(["ant ant bee cow"]));
    let params = LdaParams {
        method,
        alpha: Alpha::EachTopic(2.0),
        beta: 1.0,
        learn_priors: false,
        seed_topics: vec![seed("ants", "ant")],
        seed: random_seed,
        ..params(2, if method == Method::Gibbs { 1 } else { 50 })
    };
    let model = params
        .fit(
            &corpus_of(["ant"]),
            &vocabulary,
            &Engine::Reference,
            &Silent,
        )
        .unwrap();
    assert_eq!(model.training().seed_counts.all()[0].count, 2);
    assert!((model.topic_totals().iter().sum::<f64>() - 1.0).abs() < 1e-6);
    model.topic_totals()[0]
}

#[test]
fn a_draw_sees_the_pseudo_count_beside_beta() {
    let seeded = 1.0 + 2.0;
    let free = 1.0;
    let mean = (0..3000)
        .map(|seed| part_in_seeded_topic(Method::Gibbs, seed))
        .sum::<f64>()
        / 3000.0;
    assert!((mean - seeded / (seeded + free)).abs() < 0.03, "{mean}");
}

#[test]
fn variational_lda_ends_at_the_fixed_point_of_the_raised_prior() {
    let part = part_in_seeded_topic(Method::Variational, 1);
    let weight = |n: f64, seeded: f64| {
        (digamma(2.0 + n) + digamma(1.0 + seeded + n) - digamma(3.0 + n)).exp()
    };
    let seeded = weight(part, 2.0);
    let free = weight(1.0 - part, 0.0);
    assert!((part - seeded / (seeded + free)).abs() < 1e-3, "{part}");
}

#[test]
fn seeded_topics_come_first_on_every_engine_and_hold_only_real_tokens() {
    let mut story = Story::new(8, 300, 1);
    let corpus = story.corpus(400, 60);
    let wanted = [5, 2, 7];
    let seed_topics = wanted.map(|topic| {
        let mut words = Vec::from_iter(0..300);
        let lead = |word: usize| {
            2.0 * story.topics[topic][word] - story.topics.iter().map(|p| p[word]).sum::<f64>()
        };
        words.sort_by(|&a, &b| lead(b).total_cmp(&lead(a)));
        seed(
            &format!("theme {topic}"),
            &format!("w{} w{}", words[0], words[1]),
        )
    });
    let engines = Vec::from_iter(
        [cpu(), Engine::Reference]
            .into_iter()
            .chain(gpu(Default::default())),
    );
    for (method, topics, iterations) in [
        (Method::Gibbs, 8, 100),
        (Method::Gibbs, 300, 3),
        (Method::Variational, 8, 5),
        (Method::Online, 8, 3),
    ] {
        let params = LdaParams {
            method,
            seed_topics: seed_topics.to_vec(),
            ..params(topics, iterations)
        };
        let models = Vec::from_iter(engines.iter().map(|engine| fit(&params, &corpus, engine)));
        for model in &models {
            assert!(method != Method::Gibbs || *model == models[0], "{topics}");
            assert!(
                (model.topic_totals().iter().sum::<f64>() - 24_000.0).abs() < 1.0,
                "{method:?}"
            );
            assert_eq!(
                [1, 3].map(|topic| model.topic_name(topic)),
                [Some("theme 2"), None]
            );
            let matches = story.matches(model);
            assert!(
                topics > 8 || wanted.map(|topic| matches[topic].0) == [0, 1, 2],
                "{method:?} {matches:?}"
            );
        }
    }
}

#[test]
fn three_words_make_a_topic_the_largest_in_most_of_its_newsgroup() {
    let Some(posts) = real_data("20newsgroups/train.jsonl.gz") else {
        return;
    };
    let desk = Desk::new();
    desk.write(
        "s.txt",
        "space: space nasa orbit\nhockey: hockey nhl team\nencryption: encryption key clipper\n",
    );
    desk.run(&format!("prepare {} -o c.slc", posts.display()));
    desk.run("train lda c.slc --topics 20 --iterations 200 --seed-words s.txt -o m.slm");
    let rows = desk.json("transform m.slm c.slc --keep-columns label");
    for (topic, group) in ["sci.space", "rec.sport.hockey", "sci.crypt"]
        .into_iter()
        .enumerate()
    {
        let shares = Vec::from_iter(
            rows.iter()
                .filter(|row| row["label"] == group)
                .map(|row| numbers(&row["vector"])),
        );
        let led = shares
            .iter()
            .filter(|shares| shares.iter().all(|&share| share <= shares[topic]))
            .count();
        assert!(2 * led > shares.len(), "{group}: {led} of {}", shares.len());
    }
}

#[test]
fn seed_files_as_people_write_them_give_the_same_topics() {
    let desk = Desk::new();
    let read = |text: &str| {
        let topics =
            read_seed_words(&desk.write("s.txt", text)).map_err(|error| error.to_string())?;
        Ok::<_, String>(Vec::from_iter(
            topics
                .iter()
                .map(|topic| format!("{}={}", topic.name, topic.words.join(" "))),
        ))
    };
    for text in [
        "sky: star moon\nfood: bread",
        "\u{feff}sky star moon\r\n\r\n# a remark\r\nfood bread\r\n",
        "sky\tstar\tmoon\nfood\tbread\t\n",
        "topic,words\nsky,\"star, moon\"\nfood,bread\n,\n",
        "Name;Word 1;Word 2\n\"sky\";\"star\";\"moon\"\nfood;bread;\n",
        "sky,star\nfood,bread\nsky,moon\n",
        "sky,star\nfood,bread\nSKY.,moon\n",
        "id,keywords,topic,note\n1,\"star, moon\",sky,at night\n2,bread,food,\n",
        "topic,name,seed_word\n0,sky,star\n0,sky,moon\n1,food,bread\n",
        "topic,words\nsky,star,moon\nfood,bread\n",
        "topic: words\nsky: star moon\nfood: bread\n",
        "sky = star, moon\nfood = bread",
        "sky：star，moon\nfood：bread",
    ] {
        assert_eq!(
            read(text).unwrap(),
            ["sky=star moon", "food=bread"],
            "{text}"
        );
    }
    assert_eq!(
        read("night sky: star\nold bread,loaf").unwrap(),
        ["night sky=star", "old bread=loaf"]
    );
    for (text, first) in [
        ("topic 1: plant, seed\nfood: bread", "topic 1=plant seed"),
        ("topic1,plant,seed\nfood,bread", "topic1=plant seed"),
        (
            "category theory: functor, term\nfood: bread",
            "category theory=functor term",
        ),
        ("Topic name,Seed words\nsky,star\nfood,bread", "sky=star"),
    ] {
        assert_eq!(read(text).unwrap(), [first, "food=bread"], "{text}");
    }
    for (text, cause) in [
        ("sky star, moon", "where the name ends"),
        ("a: b\nsky:", "line 2"),
        ("{\"sky\": [\"star\"", "JSON"),
        ("\n", "empty"),
    ] {
        assert_mentions(&read(text).unwrap_err(), &[cause]);
    }
}

#[test]
fn seed_words_are_read_as_the_documents_were() {
    let desk = Desk::with_model();
    let train = |words: &str| {
        desk.write("s.txt", format!("sky: {words}\n"));
        let (_, summary) =
            desk.run("train lda sample.csv --stem --iterations 2 --seed-words s.txt -o g.slm");
        (desk.read("g.slm"), summary)
    };
    let (plain, _) = train("telescop planet");
    assert!(train("Telescopes, PLANETS!").0 == plain && train("telesc* planet").0 == plain);
    let (model, summary) = train("telescope planet zeppelin the");
    assert!(model == plain);
    assert_mentions(&summary, &["warning", "`zeppelin`, `the`"]);

    desk.write("s.txt", "sky: star\nships: zeppelin\n");
    assert_mentions(
        &desk.error("train lda sample.csv --seed-words s.txt -o g.slm", 1),
        &["`ships`", "vocabulary"],
    );
    assert_mentions(
        &desk.error("train lda sample.csv --seed-words s.txt -k 1 -o g.slm", 2),
        &["--topics is 1"],
    );
}

#[test]
fn select_takes_seed_words_at_its_default_sizes() {
    let desk = Desk::with_model();
    desk.write(
        "s.txt",
        "sky: planet\nfood: dough\nball: goal\nlens: telescope\n",
    );
    let sizes =
        desk.json("select lda sample.csv --iterations 2 --seed-words s.txt --save-model g.slm");
    assert_eq!(sizes[0]["topics"], 5);
    assert_eq!(desk.json("topics g.slm")[3]["name"], "lens");
}

#[test]
fn names_follow_the_topics_into_every_output_and_through_an_update() {
    let desk = Desk::with_model();
    desk.write("s.txt", "night sky: telescope planet\n");
    desk.write("n.txt", "3 fourth\n");
    let (shown, _) =
        desk.run("train lda sample.csv -k 5 --method online --seed-words s.txt -o g.slm");
    assert_mentions(shown.lines().nth(1).unwrap(), &["night sky", "telescope"]);
    desk.run("topics g.slm --names n.txt --save-model g.slm");
    desk.write("more.txt", "a telescope at night\nflour in the oven\n");
    desk.run("train lda more.txt --update g.slm -o u.slm");
    assert_eq!(desk.json("info u.slm")[0]["seeded_topics"], 1);
    for command in [
        "topics u.slm",
        "topics u.slm sample.csv",
        "info u.slm",
        "evaluate u.slm sample.csv --by-topic",
        "explain u.slm sample.csv --id astronomy-1 --json",
    ] {
        assert_mentions(&desk.run(command).0, &["night sky", "fourth"]);
    }
    desk.run("transform u.slm sample.csv -o t.csv");
    assert!(
        desk.text("t.csv")
            .starts_with("id,tokens,topic_0_night_sky,topic_1,topic_2,topic_3_fourth,topic_4\n")
    );
    desk.run("export u.slm --format npy -o arrays");
    assert_eq!(
        desk.text("arrays/topic_names.txt"),
        "night sky\n\n\nfourth\n\n"
    );
    desk.run("topics u.slm --plot t.svg");
    assert_mentions(&desk.text("t.svg"), &["0 night sky", "3 fourth"]);
}

#[test]
fn name_files_as_people_write_them_give_the_same_names() {
    let desk = Desk::new();
    let read = |text: &str| {
        read_topic_names(&desk.write("n.txt", text), 3).map_err(|error| error.to_string())
    };
    for text in [
        "sky\nfood, drink\n2020 vote\n",
        "name\r\nsky\r\n\"food, drink\"\r\n2020 vote\r\n",
        "0 sky\n1: food, drink\n\n2\t2020 vote",
        "0,sky\n1,\"food, drink\"\n2,2020 vote",
        "Topic;share;Name\n0;0,2;sky\n1;0,3;food, drink\n2;0,5;2020 vote",
    ] {
        assert_eq!(
            read(text).unwrap(),
            [
                (0, "sky".into()),
                (1, "food, drink".into()),
                (2, "2020 vote".into())
            ],
            "{text}"
        );
    }
    for (text, cause) in [
        ("1 a\n2 b\n3 c", "from 0 to 2"),
        ("a\nb", "has 3 topics"),
        ("0 a\n0 b", "twice"),
        ("0 a\nb", "line 2"),
    ] {
        assert_mentions(&read(text).unwrap_err(), &[cause]);
    }
}
