//! One test binary, since each one links wgpu and takes its time about it.

mod coherence;
mod commands;
mod count_files;
mod em;
mod engines;
mod evaluate;
mod failures;
mod files;
mod generated;
mod input;
mod online;
mod pitfalls;
mod quality;
mod search;
mod sequential;
mod similarity;
mod skip;
mod split;
mod statistics;
mod support;
mod tfidf;
mod tokenizer;
mod vector_files;
mod vectors;
mod vocabulary;
mod word2vec;
