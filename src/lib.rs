//! Latent semantic models of text, on any GPU or fast on a CPU.
//!
//! # Start with the tasks
//!
//! Each command of `semlat` is one call in [`tasks`]: fill in a request, such as
//! [`Train`](tasks::Train), [`Search`](tasks::Search) or [`Cluster`](tasks::Cluster), and `run` it.
//! A request has the command's options and defaults. Its [`Outcome`](tasks::Outcome) has a typed
//! result, the rows that the command would print, and any notices.
//!
//! ```
//! use semlat::models::lda::LdaParams;
//! use semlat::tasks::{Context, Documents, ModelInput, Search, Train, TrainingRequest};
//!
//! let documents = Documents::from("examples/sample.csv");
//! let context = Context::default();
//!
//! let train = Train::new(LdaParams { topics: Some(5), ..Default::default() });
//! let trained = train.run(&documents, None, &context)?;
//! let model = ModelInput::from(trained.result.expect("only a dry run has no model"));
//!
//! let search = Search { top: 3, ..Default::default() };
//! let found = search.run(&model, &documents, &"telescope planet".into(), &context)?;
//! assert_eq!(found.result[0].len(), 3);
//! # Ok::<(), semlat::Error>(())
//! ```
//!
//! # Step by step
//!
//! The other modules have the steps that the tasks are made of, for a program that needs its own.
//! Files become a [`Corpus`]. A [`Vocabulary`] maps its words to a model's. Training yields a
//! model, which turns documents into vectors. The seed decides the result; the number of threads
//! does not.
//!
//! ```
//! use semlat::input::ReadOptions;
//! use semlat::models::lda::LdaParams;
//! use semlat::models::topic::Ranking;
//! use semlat::{Corpus, Engine, Silent, Tokenizer, Vocabulary};
//!
//! let corpus = Corpus::load("examples/sample.csv", &ReadOptions::default(), Tokenizer::Unicode, &Silent)?;
//! let vocabulary = Vocabulary::build(&corpus, &Default::default())?;
//! let params = LdaParams { topics: Some(5), ..Default::default() };
//! let model = params.fit(&corpus, &vocabulary, &Engine::default(), &Silent)?;
//!
//! for topic in model.topics(Ranking::Probability, 8) {
//!     println!("{}: {}", topic.number, topic.words.join(" "));
//! }
//! let rows = model.transform(&corpus, &Engine::default(), &Silent)?;
//! assert_eq!(rows.shares.dim(), (corpus.document_count(), 5));
//! # Ok::<(), semlat::Error>(())
//! ```
//!
//! The library never prints or exits. Long work reports to an [`Observer`], which can cancel it.

#![warn(missing_docs, unnameable_types)]

pub mod analysis;
#[cfg(feature = "cli")]
pub mod cli;
pub mod compute;
pub mod corpus;
pub mod diagnostics;
mod error;
pub mod evaluate;
mod feature;
pub mod formats;
pub mod input;
mod linalg;
mod message;
pub mod models;
mod observer;
pub mod plot;
mod progress;
pub mod report;
pub mod similarity;
#[cfg(test)]
#[path = "../tests/suite/skip.rs"]
mod skip;
pub mod store;
pub mod tasks;
#[cfg(feature = "test-hooks")]
#[doc(hidden)]
pub mod testing;
pub mod text;
pub mod train;

pub use compute::Engine;
pub use corpus::{Corpus, Vocabulary};
pub use error::{Error, Result};
pub use feature::Feature;
pub use message::{Message, Name, Notice, NoticeKind, Spelling};
pub use observer::{Event, Observer, Silent};
pub use text::Tokenizer;

/// The manual's examples, as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
