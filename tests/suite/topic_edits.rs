//! Merging and dropping topics, against sums that are worked out here from the trained model.

use std::collections::BTreeMap;

use ndarray::Array2;
use semlat::models::topic::{TopicModel, WordTopics};
use serde_json::{Value, json};

use crate::properties::Dice;
use crate::support::*;

/// What `--merge 4,1 --drop 2` leaves of five topics.
const PARTS: [&[usize]; 3] = [&[0], &[1, 4], &[3]];
const KINDS: [&str; 7] = [
    "lda",
    "lda --method variational",
    "lda --method online",
    "plsi",
    "ctm --restarts 1",
    "stm --prevalence label --restarts 1",
    "stm --prevalence label --content label --restarts 1",
];

fn open(desk: &Desk, name: &str) -> TopicModel {
    TopicModel::open(desk.path(name)).unwrap()
}

/// With `sample.csv`, the model `t.slm` of five topics, and its edit `e.slm`.
fn edited(kind: &str) -> Desk {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk.run(&format!(
        "train {kind} sample.csv -k 5 --iterations 8 -o t.slm"
    ));
    desk.run("topics t.slm --merge 4,1 --drop 2 --save-model e.slm");
    desk
}

fn summed(values: &[f64]) -> Vec<f64> {
    let sum = |parts: &&[usize]| parts.iter().map(|&part| values[part]).sum::<f64>();
    PARTS.iter().map(sum).collect()
}

fn assert_counts_are_sums(edited: &WordTopics, trained: &WordTopics) {
    for word in 0..trained.word_count() {
        let mut before = [0.0; 5];
        let mut after = [0.0; 3];
        trained.row(word).for_each(|(topic, n)| before[topic] = n);
        edited.row(word).for_each(|(topic, n)| after[topic] = n);
        assert_eq!(after[..], summed(&before));
    }
}

#[test]
fn counts_and_shares_of_every_kind_are_the_sums_of_their_parts() {
    for kind in KINDS {
        let desk = edited(kind);
        let trained = open(&desk, "t.slm");
        let model = open(&desk, "e.slm");
        assert_counts_are_sums(model.counts(), trained.counts());
        for (group, counts) in trained.variants().iter().flat_map(|all| &all.counts) {
            assert_counts_are_sums(model.within(group).unwrap().counts(), counts);
        }
        if let Some(priors) = trained.priors() {
            assert_eq!(model.priors().unwrap().alpha, summed(&priors.alpha));
        }
        for row in model.topic_word().rows() {
            assert!((row.sum() - 1.0).abs() < 1e-9, "{kind}");
        }

        let before = desk.json("transform t.slm sample.csv");
        for (old, new) in before.iter().zip(desk.json("transform e.slm sample.csv")) {
            let shares = numbers(&new["vector"]);
            let tokens = [&new["tokens"], &new["dropped_tokens"]].map(|n| n.as_u64().unwrap());
            assert_eq!(old["tokens"], tokens[0] + tokens[1]);
            assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-6, "{kind}");
            let sums = summed(&numbers(&old["vector"]));
            let kept: f64 = sums.iter().sum();
            for (share, sum) in shares.iter().zip(sums).filter(|_| tokens[0] > 0) {
                assert!((share - sum / kept).abs() < 1e-5, "{kind}: {old} {new}");
            }
        }
    }
}

#[test]
fn an_edited_model_works_in_every_task() {
    for kind in [KINDS[0], KINDS[6]] {
        let desk = edited(kind);
        let rows = desk.json("transform e.slm sample.csv");
        let filled = rows.iter().find(|row| row["tokens"] != 0).unwrap();
        let id = filled["id"].as_str().unwrap();
        for command in [
            "topics e.slm --rank frex --plot words.svg",
            "topics e.slm --tree --plot tree.svg",
            "topics e.slm sample.csv --by label",
            "topics e.slm sample.csv --correlations",
            "topics e.slm sample.csv --typical 2",
            "effects e.slm sample.csv --formula label",
            "effects e.slm sample.csv --formula label --method inferred",
            &format!("explain e.slm sample.csv --id {id}"),
            "evaluate e.slm sample.csv",
            "report e.slm sample.csv -o page.html",
            "transform e.slm sample.csv --map mds",
            "transform e.slm sample.csv --map pca",
            "transform e.slm sample.csv -o shares.npy",
            &format!("search e.slm sample.csv --like {id} --vectors shares.npy"),
            "index e.slm sample.csv -o posts.sli",
            &format!("search posts.sli --like {id}"),
            "pairwise sample.csv --model e.slm --top 2",
            "cluster e.slm sample.csv --clusters 2 --plot clusters.svg",
            "relevance e.slm sample.csv --reference sample.csv",
            "train svm sample.csv --features e.slm --cost 1 -o svm.slm",
            "predict svm.slm sample.csv",
            "export e.slm --format npy -o arrays",
            "export e.slm sample.csv --format pyldavis -o topics.npz",
        ] {
            desk.run(command);
        }
    }
}

/// MALLET's state for three topics. The third is a footer, whose `court` and `legal` are also words of the second.
fn with_footer_topic() -> Desk {
    let topics = [
        ["goal", "team", "puck", "rink"],
        ["court", "legal", "judge", "trial"],
        ["court", "legal", "confidential", "recipient"],
    ];
    let mut state =
        "#doc source pos typeindex type topic\n#alpha : 0.1 0.1 0.1\n#beta : 0.01\n".to_owned();
    let mut numbers = BTreeMap::new();
    for (topic, words) in topics.iter().enumerate() {
        for (place, word) in words.iter().cycle().take(400).enumerate() {
            let next = numbers.len();
            let number = numbers.entry(word).or_insert(next);
            state += &format!("{topic} NA {place} {number} {word} {topic}\n");
        }
    }
    let desk = Desk::new();
    desk.write("state.txt", state);
    desk.write("names.txt", "0 hockey\n1 law\n2 footer\n");
    desk.run("import state.txt -o t.slm");
    desk.run("topics t.slm --names names.txt --drop Footer --save-model e.slm");
    desk
}

#[test]
fn a_dropped_topics_words_go_to_no_other_topic_and_are_counted() {
    let desk = with_footer_topic();
    let footer = "court legal confidential recipient ".repeat(5);
    let message = "goal team puck rink ".repeat(2);
    desk.write("d.txt", format!("{message}{footer}\n{footer}\n{message}\n"));
    let rows = desk.json("transform e.slm d.txt");
    let counts = |row: &Value| json!([row["tokens"], row["dropped_tokens"]]);
    assert_eq!(
        Vec::from_iter(rows.iter().map(counts)),
        [json!([8, 20]), json!([0, 20]), json!([8, 0])]
    );
    // Given to `law`, the footer's ten shared words would have made it the larger topic.
    for row in [&rows[0], &rows[2]] {
        let hockey = numbers(&row["vector"])[0];
        assert!((hockey - 8.1 / 8.2).abs() < 0.02, "{row}");
    }
    assert_eq!(numbers(&rows[1]["vector"]), [0.5, 0.5]);
    let (_, summary) = desk.run("transform e.slm d.txt");
    assert_mentions(&summary, &["40 more tokens", "outside the dropped topics"]);

    let (words, summary) = desk.run("explain e.slm d.txt --id 1 --by-word --json");
    assert_eq!(words.lines().count(), 8);
    assert_mentions(&summary, &["20 tokens", "court legal confidential"]);
    let fit = |model| desk.json(&format!("evaluate {model} d.txt"))[0]["perplexity"].clone();
    assert_eq!(fit("e.slm"), fit("t.slm"));

    let info = &desk.json("info e.slm")[0];
    assert_eq!([&info["topics"], &info["trained_topics"]], [2, 3]);
    assert_eq!(info["dropped_topics"], json!(["2 footer"]));
    assert_eq!(info["dropped_share"], 1.0 / 3.0);
}

#[test]
fn a_group_that_only_has_more_boilerplate_shows_no_effect() {
    let desk = with_footer_topic();
    let footer = "court legal confidential recipient ";
    let hockey = "goal team puck rink ";
    let law = "court legal judge trial ";
    let mut table = format!("group,text\nb,{footer}\n");
    for (group, footers) in [("a", 0), ("b", 6)] {
        for games in 1..=4 {
            let text = hockey.repeat(games) + &law.repeat(5 - games) + &footer.repeat(footers);
            table += &format!("{group},{text}\n");
        }
    }
    desk.write("d.csv", table);
    let rows = desk.json("effects e.slm d.csv --formula group");
    let estimates = Vec::from_iter(rows.iter().map(|row| row["estimate"].as_f64().unwrap()));
    assert_eq!(estimates.len(), 4);
    for (estimate, truth) in estimates.iter().zip([0.5, 0.0, 0.5, 0.0]) {
        assert!((estimate - truth).abs() < 1e-3, "{estimates:?}");
    }
    let (_, summary) = desk.run("effects e.slm d.csv --formula group");
    assert_mentions(&summary, &["1 document", "outside the dropped topics"]);
}

#[test]
fn a_logistic_normal_prior_has_the_moments_of_its_regrouped_shares() {
    const DRAWS: usize = 40_000;
    let desk = edited(KINDS[4]);
    let trained = open(&desk, "t.slm");
    let prior = trained.logistic_normal().unwrap();
    let mut root = Array2::<f64>::zeros((5, 5));
    for row in 0..5 {
        for column in 0..=row {
            let known: f64 = (0..column)
                .map(|k| root[[row, k]] * root[[column, k]])
                .sum();
            let rest = prior.covariance[[row, column]] - known;
            root[[row, column]] = match row == column {
                true => rest.max(0.0).sqrt(),
                false => rest / root[[column, column]],
            };
        }
    }
    let mut dice = Dice::new(1);
    let mut uniform = || (dice.below(1 << 20) as f64 + 0.5) / f64::from(1 << 20);
    let mut logs = Array2::<f64>::zeros((DRAWS, 3));
    for mut row in logs.rows_mut() {
        let normal = |_| (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos();
        let eta = root.dot(&ndarray::Array1::from_shape_fn(5, normal)) + prior.coefficients.row(0);
        let sums = summed(&eta.mapv(f64::exp).to_vec());
        row.assign(&ndarray::Array1::from_iter(sums.into_iter().map(f64::ln)));
        row -= row.sum() / 3.0;
    }
    let mean = logs.mean_axis(ndarray::Axis(0)).unwrap();
    let centred = logs - &mean;
    let covariance = centred.t().dot(&centred) / DRAWS as f64;

    let model = open(&desk, "e.slm");
    let found = model.logistic_normal().unwrap();
    let scale = covariance.diag().sum() / 3.0;
    for (found, truth) in found.coefficients.iter().zip(&mean) {
        assert!(
            (found - truth).abs() < 0.03 * scale.sqrt(),
            "{found} {truth}"
        );
    }
    for (found, truth) in found.covariance.iter().zip(&covariance) {
        assert!((found - truth).abs() < 0.04 * scale, "{found} {truth}");
    }
    assert_mentions(&desk.error("topics t.slm --cut 1", 2), &["at least two"]);
}

#[test]
fn edits_add_up_keep_names_and_seeds_and_can_be_undone() {
    let desk = Desk::with_model();
    desk.write(
        "seeds.txt",
        "sky: planet star\nfood: dough\nnight: star moon\n",
    );
    desk.run("train lda sample.csv -k 5 --seed-words seeds.txt --iterations 8 -o t.slm");
    desk.run("topics t.slm --merge sky,night -o once.slm");
    let rows = desk.json("topics once.slm --drop food --merge topic_2,3 -o twice.slm");
    assert_eq!([&rows[0]["parts"], &rows[1]["parts"]], ["0+2", "3+4"]);
    let trained = open(&desk, "t.slm");
    let model = open(&desk, "twice.slm");
    let larger_first = match trained.topic_totals()[0] >= trained.topic_totals()[2] {
        true => "sky and night",
        false => "night and sky",
    };
    assert_eq!(model.topic_name(0), Some(larger_first));
    assert_eq!(model.topic_name(1), None);

    let mut seeds = BTreeMap::<(u32, u16), u32>::new();
    for seed in trained.training().seed_counts.all() {
        if seed.topic != 1 {
            *seeds.entry((seed.word, 0)).or_default() += seed.count;
        }
    }
    let found = model.training().seed_counts.all().iter();
    let found = found.map(|seed| ((seed.word, seed.topic), seed.count));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(seeds));
    let info = &desk.json("info twice.slm")[0];
    assert_eq!(info["merged_topics"], json!(["0 = 0+2", "1 = 3+4"]));
    desk.run("topics twice.slm --undo-edits -o back.slm");
    assert_eq!(desk.read("back.slm"), desk.read("t.slm"));
}

#[test]
fn undoing_keeps_later_names_and_goes_by_the_trained_numbers() {
    let desk = with_footer_topic();
    let names = |model: &str| desk.json(&format!("info {model}"))[0]["names"].clone();
    desk.write("later.txt", "1 small print\n");
    desk.run("topics t.slm --drop 0 -o dropped.slm");
    desk.run("topics dropped.slm --names later.txt -o named.slm");
    desk.run("topics named.slm --undo-edits -o back.slm");
    assert_eq!(names("back.slm"), json!(["", "", "small print"]));
    desk.run("topics dropped.slm --names names.txt --undo-edits --save-model all.slm");
    assert_eq!(names("all.slm"), json!(["hockey", "law", "footer"]));

    let (_, summary) = desk.run("topics named.slm --undo-edits --drop 1 -o other.slm");
    assert_mentions(&summary, &["numbers are those of the 3 trained topics"]);
    assert_eq!(open(&desk, "other.slm").dropped_topics(), [1]);
    desk.run("topics all.slm --merge 0,1 -o merged.slm");
    let (_, summary) = desk.run("topics merged.slm --undo-edits");
    assert_mentions(&summary, &["not kept", "hockey and law"]);
}

#[test]
fn every_task_names_the_dropped_topics_as_the_cause_of_an_empty_document() {
    let desk = with_footer_topic();
    desk.write(
        "d.csv",
        "label,text\na,confidential recipient\na,goal team\nb,judge trial\n",
    );
    let cause = ["outside the dropped topics"];
    for command in [
        "cluster e.slm d.csv --clusters 2",
        "export e.slm d.csv --format mallet-doc-topics -o shares.txt",
        "index e.slm d.csv -o d.sli",
        "pairwise d.csv --model e.slm",
        "topics e.slm d.csv --by label",
    ] {
        assert_mentions(&desk.run(command).1, &cause);
    }
    for command in [
        "search e.slm d.csv confidential",
        "explain e.slm d.csv --id 1",
    ] {
        assert_mentions(&desk.error(command, 1), &cause);
    }
    assert!(
        !desk
            .error("search t.slm d.csv zzz", 1)
            .contains("dropped topics")
    );
}

#[test]
fn nothing_trains_an_edited_model_again_as_if_it_were_unedited() {
    let desk = edited(KINDS[2]);
    desk.write("more.txt", "flour and dough\na comet and a planet\n");
    desk.run("train lda more.txt --update t.slm -o t2.slm");
    let (_, summary) = desk.run("train lda more.txt --update e.slm -o e2.slm");
    assert_mentions(&summary, &["2 merged into 1 and 1 dropped"]);
    let updated = open(&desk, "e2.slm");
    assert_counts_are_sums(updated.counts(), open(&desk, "t2.slm").counts());

    let others = String::from_iter((0..40).map(|at| format!("planet dough water w{at}x\n")));
    desk.write("others.txt", others);
    let (_, summary) =
        desk.run("relevance e.slm others.txt --reference sample.csv --metric jensen-shannon");
    assert_mentions(&summary, &["its topics were edited"]);

    let desk = edited(KINDS[5]);
    let refusal = desk.error("effects e.slm sample.csv --permutations 3", 2);
    assert_mentions(&refusal, &["--permutations", "unedited"]);
}

#[test]
fn a_wrong_edit_is_refused_by_its_cause_and_changes_no_file() {
    let desk = Desk::with_model();
    let before = desk.read("m.slm");
    desk.write("names.txt", "0 sky\n1 Sky\n");
    for (options, cause) in [
        ("--merge 1", "two topics or more"),
        ("--merge 1,5", "no topic 5"),
        ("--merge 1,2 --drop 2", "topic 2 is given twice"),
        ("--merge 1,2 --merge 2,3", "topic 2 is given twice"),
        ("--drop 0,1,2,3,4", "every topic"),
        ("--drop sky", "no names"),
        ("--names names.txt --drop sea", "no topic is named `sea`"),
        ("--names names.txt --drop SKY", "topics 0 and 1"),
        ("--drop 0 --cut 5", "--cut must be from 1 to 4"),
        ("--drop 0 -o m.slm", "is an input"),
        ("--tree sample.csv", "--tree"),
        ("--typical 2", "needs documents"),
    ] {
        assert_mentions(&desk.error(&format!("topics m.slm {options}"), 2), &[cause]);
    }
    assert_mentions(&desk.run("topics m.slm --drop 0").1, &["not saved"]);
    assert_eq!(desk.read("m.slm"), before);

    desk.run("topics m.slm --merge 0,1 -o e.slm");
    desk.edit_header("e.slm", "[[0,1],[2]", "[[0,2],[2]");
    assert_mentions(&desk.error("topics e.slm", 1), &["disagree"]);
}
