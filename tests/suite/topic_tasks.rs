//! What `topics`, `transform`, `explain` and `info` return to a Rust caller.

use std::sync::Arc;

use semlat::models::Model;
use semlat::tasks::options::{Names, SideInput};
use semlat::tasks::{
    Context, Described, Documents, Explain, Info, ModelInput, Subject, TopicListing, Topics,
    Transform,
};
use serde_json::json;

use crate::support::*;

#[test]
fn topics_are_named_for_one_task_and_the_callers_model_keeps_its_own() {
    let desk = Desk::with_model();
    let model = Arc::new(Model::open(desk.path("m.slm")).unwrap());
    let request = Topics {
        top: Some(3),
        only: vec![1],
        names: Names(Some(SideInput::Given(json!({"1": "sky"})))),
        ..Default::default()
    };
    let input = ModelInput::Loaded(Arc::clone(&model));
    let outcome = request.run(&input, None, &Context::default()).unwrap();

    let TopicListing::Words(listed) = outcome.result else {
        panic!("there were no documents to give shares");
    };
    let printed = &desk.json("topics m.slm --top 3")[1];
    let words = Vec::from_iter(listed[0].words.iter().map(|(word, _)| word));
    assert_eq!(listed.len(), 1);
    assert_eq!(listed[0].name.as_deref(), Some("sky"));
    assert_eq!(json!(words), printed["words"]);
    assert!(matches!(&*model, Model::Topics(model) if !model.has_names()));
}

#[test]
fn kept_vectors_are_one_matrix_that_explain_and_info_agree_with() {
    let desk = Desk::with_model();
    let model = ModelInput::from(desk.path("m.slm"));
    let documents = Documents::from(desk.path("sample.csv"));
    let context = &Context::default();
    let outcome = Transform::default().run(&model, &documents, context);
    let outcome = outcome.unwrap();
    assert!(outcome.table.unwrap().column("vector").is_none());
    assert_eq!(outcome.result.column_names()[1], "topic_1");
    let vectors = outcome.result.vectors.unwrap().into_dense().unwrap();

    let subject = Subject::Documents(documents.clone());
    let described = Info::default().run(&subject, context).unwrap().result;
    let Described::Corpus(corpus) = described else {
        panic!("the file holds no model");
    };
    assert_eq!(vectors.nrows(), corpus.document_count());

    let explain = Explain {
        id: Some(corpus.ids()[2].to_owned()),
        ..Default::default()
    };
    let explained = explain.run(&model, &documents, context).unwrap().result;
    assert_eq!(explained.shares, vectors.row(2).to_vec());
    assert_eq!(explained.tokens.len(), outcome.result.tokens[2]);
}

#[test]
fn options_of_words_and_of_shares_are_refused_in_the_other_mode() {
    let desk = Desk::with_model();
    for (options, flag) in [
        ("sample.csv --top 3", "--top"),
        ("sample.csv --lambda 0.5", "--lambda"),
        ("--baseline a", "--baseline"),
        ("--top 0", "--top"),
        ("--save-model named.slm", "--names"),
    ] {
        assert_mentions(&desk.error(&format!("topics m.slm {options}"), 2), &[flag]);
    }
}
