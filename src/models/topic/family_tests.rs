//! A kind of topic model whose topics vary by group, written only against [`TopicFamily`].

use std::sync::Arc;

use serde_json::Value;

use super::*;
use crate::input::ReadOptions;
use crate::models::{Facts, Options};
use crate::store::ContainerWriter;
use crate::{Corpus, Engine, Result, Silent, Tokenizer, Vocabulary};

/// Each token goes to the likeliest topic of its word, among the topics of its document's group.
#[derive(Debug)]
struct ByGroup(TopicVariants);

impl TopicFamily for ByGroup {
    fn kind(&self) -> &'static str {
        "by-group"
    }

    fn title(&self) -> &'static str {
        "By group"
    }

    fn beta(&self) -> f64 {
        1.0
    }

    fn variants(&self) -> Option<&TopicVariants> {
        Some(&self.0)
    }

    fn regrouped(&self, regrouping: &Regrouping) -> Arc<dyn TopicFamily> {
        Arc::new(Self(self.0.regrouped(regrouping)))
    }

    fn infer(&self, run: &mut InferenceRun) -> Result<()> {
        let model = run.model;
        let groups = run.corpus.column(&self.0.column, "the groups")?;
        run.finish_with(&mut |batch, cells| {
            for (row, document) in batch.documents.clone().enumerate() {
                let own = model.within(&groups.values[document]).unwrap();
                for entry in batch.counts.row(row) {
                    let (topic, _) = own.counts().row(entry.word as usize).next().unwrap();
                    cells[row * 2 + topic] += entry.count as f32;
                }
            }
            Ok(())
        })
    }

    fn added_count(&self, _: &TopicModel, _: usize, _: usize) -> f64 {
        0.0
    }

    fn describe(&self, _: &Training) -> Facts {
        Vec::new()
    }

    fn evident_params(&self, _: &Training) -> Options {
        unreachable!("the test does not train it again")
    }

    fn add_to<'a>(&'a self, _: usize, _: &mut ContainerWriter<'a>) -> Value {
        unreachable!("the test does not save it")
    }
}

#[test]
fn a_family_can_vary_its_topics_by_a_column_that_its_inference_sees() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("posts.csv");
    std::fs::write(
        &path,
        "party,text\nleft,tax tax tax care\nright,tax tax tax care\n",
    )
    .unwrap();
    let corpus = Corpus::load(&path, &ReadOptions::default(), Tokenizer::Unicode, &Silent).unwrap();
    let keep_all = crate::corpus::VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    let vocabulary = Vocabulary::build(&corpus, &keep_all).unwrap();
    let counts = |of_tax: usize| {
        let mut counts = WordTopics::new();
        counts.push_word([(of_tax, 3.0)]);
        counts.push_word([(1 - of_tax, 1.0)]);
        counts
    };
    let family = ByGroup(TopicVariants {
        column: "party".to_owned(),
        counts: vec![
            ("left".to_owned(), counts(0)),
            ("right".to_owned(), counts(1)),
        ],
    });
    let training = Training::sizes(&vocabulary.known_words(&corpus).unwrap()).unwrap();
    let model = TopicModel::new(vocabulary, 2, Arc::new(family), counts(0), training);

    let shares = model
        .transform(&corpus, &Engine::default(), &Silent)
        .unwrap()
        .shares;
    assert_eq!(shares, ndarray::array![[0.75, 0.25], [0.25, 0.75]]);
    let right = model.within("right").unwrap();
    assert_eq!(
        right.probability_of("tax", 1),
        Some((3.0 + 1.0) / (3.0 + 2.0))
    );
    assert!(model.within("centre").is_none());
}
