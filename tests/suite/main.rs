//! One test binary, since each one links wgpu and takes its time about it.

mod commands;
mod engines;
mod failures;
mod files;
mod input;
mod pitfalls;
mod quality;
mod sequential;
mod skip;
mod support;
mod tokenizer;
mod vocabulary;
