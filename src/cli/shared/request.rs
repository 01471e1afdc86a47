//! From a struct of flags to the request whose fields have the same names.

use std::any::TypeId;

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser, ValueParserFactory};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::models::options_of;
use crate::tasks::options::{FilePath, overlay};

/// The default request, with what the flags give.
pub fn request<R: Default + Serialize + DeserializeOwned>(flags: &impl Serialize) -> Result<R> {
    overlay(&R::default(), options_of(flags))
}

impl ValueParserFactory for FilePath {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        PathBufValueParser::new().map(Self::new).into()
    }
}

/// Makes every flag refuse NaN and infinity, which would reach a request as "not given".
pub fn with_finite_numbers(command: clap::Command) -> clap::Command {
    let refuse = |flag: clap::Arg| match flag.get_value_parser().type_id() == TypeId::of::<f64>() {
        true => flag.value_parser(finite),
        false => flag,
    };
    command
        .mut_args(refuse)
        .mut_subcommands(with_finite_numbers)
}

fn finite(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or("give a finite number")
}
