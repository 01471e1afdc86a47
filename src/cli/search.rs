//! The flags of `semlat search`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use serde::Serialize;

use super::shared::{
    ColumnFlags, DOCUMENTS_HELP, Global, MeasureFlags, ReadingFlags, SavedFlags, VECTORS_HELP,
    more_as_option, request,
};
use crate::analysis::{SearchIndex, has_operators};
use crate::store::{FileKind, file_kind};
use crate::tasks::{ModelInput, QueryInput, Search};
use crate::{Error, Result};

/// Find the documents nearest to a query, or to one of them
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat search terms.slm posts.csv \"worn brake pads\"\n  \
    semlat search terms.slm posts.csv 'squeal* \"brake pads\" -disc'\n  \
    semlat search posts.sli \"worn brake pads\"\n  \
    semlat search posts.slm posts.slc --like 4711 --vectors shares.npy\n  \
    semlat search --vectors embeddings.npy posts.csv --like 4711"
)]
#[command(group = clap::ArgGroup::new("asked"))]
#[command(mut_arg("more", more_as_option))]
#[command(mut_arg("vectors", |arg| arg.help(format!("{VECTORS_HELP}, in place of MODEL; beside one, those that `transform` saved"))))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`, or an index, which takes no DOCS; leave it out for --like among your own --vectors
    #[arg(value_name = "MODEL|INDEX")]
    #[serde(skip)]
    model: PathBuf,
    // After an index it is the query, so it may be empty, which the usual parser of paths refuses.
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP, value_parser = OsStringValueParser::new().map(PathBuf::from))]
    #[serde(skip)]
    documents: Option<PathBuf>,
    /// What to look for: words, prefix*, "a phrase", -excluded, AND, OR, NOT and brackets
    #[arg(group = "asked")]
    #[serde(skip)]
    query: Vec<String>,
    /// Many queries: one a line, or a table with `id` and `text`
    #[arg(long, value_name = "FILE", group = "asked")]
    #[serde(skip)]
    queries: Option<PathBuf>,
    /// Take the document with this id as the query
    #[arg(long, value_name = "ID", group = "asked")]
    #[serde(skip)]
    like: Option<String>,
    /// Read queries as prose, with no operators
    #[arg(long)]
    plain: bool,
    /// Hits for each query
    #[arg(long, value_name = "N", default_value_t = Search::default().top)]
    top: usize,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    #[serde(flatten)]
    saved: SavedFlags,
    #[command(flatten)]
    #[serde(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut search: Search = request(&args)?;
    if SearchIndex::is_at(&args.model)? {
        let query = args.query(&args.words_for_index()?)?;
        return global
            .perform(|context| search.run_on_index(&args.model.into(), &query, context))
            .map(drop);
    }
    let (model, documents, words) = match args.own_vectors(&mut search)? {
        Some(vectors) => (vectors, &args.model, args.words_after_one_path()),
        None => {
            let model = ModelInput::from(&args.model);
            let documents = args
                .documents
                .as_ref()
                .filter(|path| !path.as_os_str().is_empty());
            let documents = documents.ok_or_else(|| model.without_documents())?;
            (model, documents, args.query.clone())
        }
    };
    let documents = args.reading.documents(documents);
    let query = args.query(&words)?;
    global
        .perform(|context| search.run(&model, &documents, &query, context))
        .map(drop)
}

impl Args {
    /// Takes the vectors out of the request if they stand in for a model, as they do if none is named.
    fn own_vectors(&self, search: &mut Search) -> Result<Option<ModelInput>> {
        let has_model = self.documents.is_some()
            && (!self.model.exists() || file_kind(&self.model)? == FileKind::Model);
        let vectors = search.saved.vectors.take_if(|_| !has_model);
        Ok(vectors.map(|path| ModelInput::Vectors((&*path).into())))
    }

    /// An index holds its documents, so the query starts where they would stand.
    fn words_for_index(&self) -> Result<Vec<String>> {
        let has_query = !self.query.is_empty() || self.queries.is_some() || self.like.is_some();
        let is_file = |path: &&PathBuf| has_query && path.extension().is_some() && path.is_file();
        let mut files = self
            .documents
            .iter()
            .filter(is_file)
            .chain(self.reading.further_paths());
        if let Some(path) = files.next() {
            let problem = format!(
                "an index holds its own documents; leave out {}",
                path.display()
            );
            return Err(Error::setting(problem));
        }
        Ok(self.words_after_one_path())
    }

    fn words_after_one_path(&self) -> Vec<String> {
        let first = self.documents.iter();
        let first = first.map(|word| word.to_string_lossy().into_owned());
        first.chain(self.query.iter().cloned()).collect()
    }

    fn query(&self, words: &[String]) -> Result<QueryInput> {
        match (words, &self.queries, &self.like) {
            ([_, ..], None, None) => Ok(QueryInput::Text(query_text(words, self.plain))),
            ([], Some(path), None) => Ok(QueryInput::Many(path.into())),
            ([], None, Some(id)) => Ok(QueryInput::Like(id.clone())),
            _ => Err(Error::setting(
                "give exactly one of a query, --queries and --like",
            )),
        }
    }
}

/// Puts a space before each `-word` of a search, which would otherwise be taken for short options.
pub fn guard_exclusions(
    mut arguments: Vec<OsString>,
    is_command: fn(&str) -> bool,
) -> Vec<OsString> {
    let mut texts = arguments.iter_mut().skip(1);
    let command = texts.find(|argument| argument.to_str().is_some_and(is_command));
    if command.is_some_and(|command| command == "search") {
        for argument in texts.filter(|argument| argument.to_str().is_some_and(is_exclusion)) {
            *argument = format!(" {}", argument.display()).into();
        }
    }
    arguments
}

/// `-o`, `-qo` and `-ohits.csv` are options, and `-oil` is not.
fn is_exclusion(argument: &str) -> bool {
    let Some(word) = argument.strip_prefix('-') else {
        return false;
    };
    let after_flags = word.trim_start_matches(['q', 'h']);
    let is_output = |path: &str| path.is_empty() || path.contains(['.', '/', '=']);
    !(word.starts_with('-')
        || after_flags.is_empty()
        || after_flags.strip_prefix('o').is_some_and(is_output))
}

/// The shell takes the quotes off a phrase that is one of several arguments, so they are put back.
fn query_text(arguments: &[String], is_plain: bool) -> String {
    let requote = |argument: &String| {
        let argument = argument.trim();
        let words = argument.trim_start_matches(['-', '+']);
        let sign = &argument[..argument.len() - words.len()];
        let is_phrase = arguments.len() > 1 && words.contains(' ') && !has_operators(words);
        match is_phrase && !is_plain {
            true => format!("{sign}\"{words}\""),
            false => argument.to_owned(),
        }
    };
    Vec::from_iter(arguments.iter().map(requote)).join(" ")
}
