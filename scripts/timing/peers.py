"""The same work in scikit-learn or gensim. Each starts from the texts in memory, and saves nothing."""

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors, Word2Vec
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC


def count_words(texts: pd.DataFrame, k: int) -> None:
    CountVectorizer().fit_transform(texts["text"])


def tfidf(texts: pd.DataFrame, k: int) -> None:
    TfidfVectorizer().fit(texts["text"])


def lsa(texts: pd.DataFrame, k: int) -> None:
    TruncatedSVD(min(100, len(texts))).fit(TfidfVectorizer(min_df=2).fit_transform(texts["text"]))


def online_lda(texts: pd.DataFrame, k: int) -> None:
    model = LatentDirichletAllocation(k, learning_method="online", max_iter=1, batch_size=2048)
    model.fit(CountVectorizer(min_df=5).fit_transform(texts["text"]))


def word2vec(texts: pd.DataFrame, k: int) -> None:
    Word2Vec([text.split() for text in texts["text"]], epochs=2, workers=2)


def naive_bayes(texts: pd.DataFrame, k: int) -> None:
    MultinomialNB().fit(CountVectorizer().fit_transform(texts["text"]), texts["label"])


def svm(texts: pd.DataFrame, k: int) -> None:
    LinearSVC().fit(TfidfVectorizer().fit_transform(texts["text"]), texts["label"])


def kmeans(texts: pd.DataFrame, k: int) -> None:
    """Clusters, and the counts of words that name them."""
    vectors = np.load("places.npy")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    clusters = KMeans(20, n_init=10).fit_predict(vectors / np.maximum(lengths, 1e-30))
    members = csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    (members @ CountVectorizer().fit_transform(texts["text"])).toarray()


def import_vectors(texts: pd.DataFrame, k: int) -> None:
    KeyedVectors.load_word2vec_format("words.bin", binary=True)
