//! The formats, and how one is told from a file's name or its first lines.

use std::path::Path;

use super::{ReadOptions, citations, counts, header, json, mail, mallet};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A document a line
    Text,
    /// The whole file as one document
    Document,
    Csv,
    Tsv,
    /// A JSON object a line
    Jsonl,
    /// An array of objects, or objects over several lines
    Json,
    /// References with titles and abstracts
    Ris,
    /// PubMed's own format, as in a .nbib file
    #[value(alias = "nbib", alias = "medline")]
    Pubmed,
    /// A mailbox
    Mbox,
    /// One mail message
    Eml,
    /// MALLET's import lines: a name, a label, then the text
    Mallet,
    /// Counts: `N word:count ...` for each document
    #[value(alias = "ldac")]
    LdaC,
    /// Counts: UCI's bag of words
    Uci,
    /// Counts: a sparse matrix of documents x words
    #[value(alias = "mm")]
    MatrixMarket,
    /// Counts: `label word:count ...` for each document
    #[value(alias = "libsvm")]
    Svmlight,
}

impl Format {
    pub(super) fn by_extension(path: &Path) -> Option<Self> {
        Some(match extension(path)?.as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" => Self::Jsonl,
            "json" => Self::Json,
            "ris" => Self::Ris,
            "nbib" => Self::Pubmed,
            "mbox" | "mbx" => Self::Mbox,
            "eml" => Self::Eml,
            "ldac" | "lda-c" => Self::LdaC,
            "uci" => Self::Uci,
            "mm" | "mtx" => Self::MatrixMarket,
            "svm" | "svmlight" | "libsvm" => Self::Svmlight,
            _ => return None,
        })
    }

    /// Those that no prose starts like.
    pub(super) fn by_signature(head: &[u8]) -> Option<Self> {
        if json::starts_like_json(head) {
            Some(Self::Json)
        } else if mail::starts_like_mailbox(head) {
            Some(Self::Mbox)
        } else {
            citations::recognize(head)
        }
    }

    /// Keeps a table or a count file that is piped in, or saved as `.txt`, from being taken for prose.
    pub(super) fn by_content(head: &[u8], options: &ReadOptions) -> Self {
        if let Some(format) = counts::recognize(head, options.vocabulary.is_some())
            .or_else(|| Self::by_signature(head))
        {
            format
        } else if mail::starts_like_message(head) {
            Self::Eml
        } else if !options.text_columns.is_empty()
            || options.no_header
            || header::is_present(head, options)
        {
            Self::Csv
        } else if mallet::is_likely(head, &['\t']) {
            Self::Mallet
        } else {
            Self::Text
        }
    }
}

/// In small letters, and from under that of gzip or zstd.
pub(super) fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let packed = [".gz", ".zst", ".zstd"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending));
    Some(packed.unwrap_or(&name).rsplit_once('.')?.1.to_owned())
}
