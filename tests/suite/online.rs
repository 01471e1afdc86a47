//! Online LDA: streaming, and going on from a saved model.

use semlat::evaluate::perplexity;
use semlat::models::lda::{LdaParams, Method};
use semlat::models::topic::TopicModel;
use semlat::{Corpus, Silent};

use crate::generated::{Story, corpus_of};
use crate::support::*;

fn online(topics: usize) -> LdaParams {
    LdaParams {
        method: Method::Online,
        topics: Some(topics),
        ..Default::default()
    }
}

fn score(model: &TopicModel, test: &Corpus) -> f64 {
    perplexity(model, test, 1, &cpu(), &Silent).unwrap().value
}

#[test]
fn a_corpus_sorted_by_topic_and_larger_than_the_sample_trains_as_well_as_in_one_batch() {
    let mut story = Story::new(6, 400, 1);
    let favouring = |topic| Vec::from_iter((0..6).map(|k| if k == topic { 2.0 } else { 0.05 }));
    let texts = (0..6).flat_map(|topic| story.texts(1000, 200, &favouring(topic)));
    let corpus = corpus_of(texts.collect::<Vec<_>>());
    let test = story.corpus(300, 100);
    let mut params = LdaParams {
        iterations: Some(1),
        ..online(6)
    };
    params.online.batch_size = 200;
    let model = fit(&params, &corpus, &cpu());
    let batch = fit(
        &LdaParams {
            method: Method::Variational,
            ..online(6)
        },
        &corpus,
        &cpu(),
    );
    assert!(score(&model, &test) < 1.01 * score(&batch, &test));
    assert!((model.topic_totals().iter().sum::<f64>() / 1.2e6 - 1.0).abs() < 1e-5);
    assert!(
        model
            .topic_shares()
            .iter()
            .all(|share| (share * 6.0 - 1.0).abs() < 0.15)
    );
}

#[test]
fn an_update_learns_from_new_documents_and_keeps_the_topics_in_place() {
    let mut story = Story::new(5, 300, 2);
    let [old, new, test] = [100, 2000, 300].map(|documents| story.corpus(documents, 50));
    let model = fit(&online(5), &old, &cpu());
    let updated = online(5).update(&model, &new, &cpu(), &Silent).unwrap();
    for (before, after) in story.matches(&model).iter().zip(story.matches(&updated)) {
        assert!(
            before.0 == after.0 && after.1 < before.1,
            "{before:?} {after:?}"
        );
    }
    assert!(score(&updated, &test) < score(&model, &test));
    let held = updated.topic_totals().iter().sum::<f64>();
    let trained = updated.training().tokens;
    assert!((held / trained as f64 - 1.0).abs() < 1e-5 && trained > 100_000);
    assert_eq!(updated.training().documents, 2100);
}

#[test]
fn a_small_update_takes_no_count_away_and_may_replace_its_model() {
    let desk = Desk::with_model();
    desk.run("train lda sample.csv -k 5 --method online -o m.slm");
    let before = TopicModel::open(desk.path("m.slm")).unwrap();
    desk.write("new.txt", "\n\n\nTelescope, telescope and quasar\n");
    let (_, summary) =
        desk.run("train lda new.txt --update m.slm --passes 9 --batch-size 1 -o m.slm");
    assert_mentions(
        &summary,
        &[
            "2 tokens in the model's vocabulary",
            "9 passes",
            "3 documents",
        ],
    );
    let after = TopicModel::open(desk.path("m.slm")).unwrap();
    assert_eq!(
        (before.vocabulary(), before.priors()),
        (after.vocabulary(), after.priors())
    );
    for (word, name) in before.vocabulary().words().iter().enumerate() {
        let tokens = |model: &TopicModel| model.counts().row(word).map(|cell| cell.1).sum::<f64>();
        match name {
            "telescope" => assert!((tokens(&after) - tokens(&before) - 2.0).abs() < 1e-4),
            _ => assert!(
                before.counts().row(word).eq(after.counts().row(word)),
                "{name}"
            ),
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ten_times_the_documents_add_no_memory_beyond_the_budget() {
    let texts = Story::new(2, 50, 3).texts(1000, 8, &[0.1; 2]).join("\n") + "\n";
    let peak_kilobytes = |copies: usize| {
        let desk = Desk::new();
        desk.write("d.txt", texts.repeat(copies));
        desk.run("prepare d.txt --pretokenized -o c.slc");
        let train = "train lda c.slc --keep-all -k 1 --method online --passes 1 --threads 1 --memory 32M -q -o m.slm";
        desk.peak_kilobytes(train)
    };
    // The further documents' offsets alone would take 7 MB, and their tokens 29 MB.
    let one = peak_kilobytes(100);
    let ten = peak_kilobytes(1000);
    assert!(one > 0 && ten < one + 5000, "{one} kB, then {ten} kB");
}
