//! The formats that a model or documents can be written in for other tools.

use serde::{Deserialize, Serialize};

use crate::formats::{CountFormat, VectorFormat};

/// What [`Export`](super::Export) writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    /// A model, as a folder with vocabulary.txt and topic_word.npy (topics x words), vectors.npy (words x dimensions), components.npy (dimensions x words) or idf.npy
    Npy,
    /// Documents, as a JSON object a line with `id` and `tokens`
    Jsonl,
    /// Documents as counts, with the words in FILE.vocab; after a model, only its words
    #[cfg_attr(feature = "cli", value(alias = "ldac"))]
    #[serde(alias = "ldac")]
    LdaC,
    /// The same as UCI's bag of words
    Uci,
    /// The same as a sparse matrix of documents x words
    #[cfg_attr(feature = "cli", value(alias = "mm"))]
    #[serde(alias = "mm")]
    MatrixMarket,
    /// The same with labels and ids
    #[cfg_attr(feature = "cli", value(alias = "libsvm"))]
    #[serde(alias = "libsvm")]
    Svmlight,
    /// A topic model's top words, as MALLET's --output-topic-keys
    #[cfg_attr(feature = "cli", value(alias = "topic-keys"))]
    #[serde(alias = "topic-keys")]
    MalletTopicKeys,
    /// A topic model and documents, as MALLET's --output-doc-topics
    #[cfg_attr(feature = "cli", value(alias = "doc-topics"))]
    #[serde(alias = "doc-topics")]
    MalletDocTopics,
    /// A topic model and documents, as a .npz for pyLDAvis.prepare(**numpy.load(FILE))
    Pyldavis,
    /// Word vectors as text with a header, which is also fastText's .vec
    #[cfg_attr(feature = "cli", value(alias = "vec"))]
    #[serde(alias = "vec")]
    Word2vec,
    /// Word vectors in word2vec's binary format
    #[cfg_attr(feature = "cli", value(alias = "word2vec-bin"))]
    #[serde(alias = "word2vec-bin")]
    Word2vecBinary,
    /// Word vectors as text without a header
    Glove,
    /// Word vectors as fastText's .bin, with their n-grams
    Fasttext,
}

/// The formats by the writer that they share.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writer {
    Arrays,
    Tokens,
    Counts(CountFormat),
    TopicKeys,
    DocTopics,
    Pyldavis,
    Vectors(VectorFormat),
}

impl ExportFormat {
    pub(super) fn writer(self) -> Writer {
        match self {
            Self::Npy => Writer::Arrays,
            Self::Jsonl => Writer::Tokens,
            Self::LdaC => Writer::Counts(CountFormat::LdaC),
            Self::Uci => Writer::Counts(CountFormat::Uci),
            Self::MatrixMarket => Writer::Counts(CountFormat::MatrixMarket),
            Self::Svmlight => Writer::Counts(CountFormat::Svmlight),
            Self::MalletTopicKeys => Writer::TopicKeys,
            Self::MalletDocTopics => Writer::DocTopics,
            Self::Pyldavis => Writer::Pyldavis,
            Self::Word2vec => Writer::Vectors(VectorFormat::Word2vec),
            Self::Word2vecBinary => Writer::Vectors(VectorFormat::Word2vecBinary),
            Self::Glove => Writer::Vectors(VectorFormat::Glove),
            Self::Fasttext => Writer::Vectors(VectorFormat::Fasttext),
        }
    }

    /// The extensions that suit its file, with the usual one first. A folder has none.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Npy => &[],
            Self::Jsonl => &["jsonl", "json", "txt"],
            Self::LdaC => &["ldac", "txt"],
            Self::Uci => &["uci", "txt"],
            Self::MatrixMarket => &["mtx", "txt"],
            Self::Svmlight => &["svm", "txt"],
            Self::MalletTopicKeys | Self::MalletDocTopics => &["txt", "tsv"],
            Self::Pyldavis => &["npz"],
            Self::Word2vec | Self::Glove => &["txt"],
            Self::Word2vecBinary | Self::Fasttext => &["bin"],
        }
    }

    /// Whether it holds word vectors. Their words are written exactly as they are, with nothing escaped.
    pub fn holds_word_vectors(self) -> bool {
        matches!(self.writer(), Writer::Vectors(_))
    }
}
