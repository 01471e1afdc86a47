"""The classifiers' weights and scores against scikit-learn's, on the same features."""

import numpy as np
import pytest
import semlat
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

WORDS = 150
DIMENSIONS = 8


def planted(documents, classes, seed=1):
    """Counts whose classes overlap, and are of very different sizes. The last has one document."""
    random = np.random.default_rng(seed)
    topics = np.random.default_rng(0).dirichlet(np.ones(WORDS), classes)
    shares = 1 / np.arange(1, classes + 1) ** 1.5
    labels = random.choice(classes, documents, p=shares / shares.sum())
    if classes > 2:
        labels[labels == classes - 1] = 0
    labels[:classes] = np.arange(classes)
    return np.array([random.multinomial(8, topics[label]) for label in labels]), labels


def features_of(kind, counts):
    """A feature model, and its vectors as the classifiers train on them."""
    if kind == "terms":
        model = semlat.TFIDF(keep_all=True).fit(counts)
        return model, model.transform(counts).toarray().astype(np.float64)
    model = semlat.LSA(n_components=DIMENSIONS, keep_all=True).fit(counts)
    vectors = model.transform(counts).astype(np.float64)
    return model, StandardScaler().fit_transform(vectors) * 2 / np.sqrt(DIMENSIONS)


# These numbers of classes reach each number of lanes, and tables of one vector and of two.
@pytest.mark.parametrize("classes", [2, 5, 11, 21])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("kind", ["terms", "dense"])
def test_the_svm_and_logistic_regression_have_the_scores_of_scikit_learn(kind, class_weight, classes):
    counts, labels = planted(600, classes)
    features, rows = features_of(kind, counts)

    ours = semlat.SVM(cost=0.5, class_weight=class_weight, features=features).fit(counts, labels)
    theirs = LinearSVC(C=0.5, class_weight=class_weight, dual=False, tol=1e-9).fit(rows, labels)
    # On dense features all classes stop together, which leaves those of a few documents the least exact.
    tolerance = 0.06 if kind == "dense" and classes > 11 else 0.02
    np.testing.assert_allclose(ours.decision_function(counts), theirs.decision_function(rows), atol=tolerance)

    ours = semlat.Logistic(cost=3, class_weight=class_weight, features=features).fit(counts, labels)
    theirs = LogisticRegression(C=3, class_weight=class_weight, tol=1e-9, max_iter=2000).fit(rows, labels)
    np.testing.assert_allclose(ours.predict_proba(counts), theirs.predict_proba(rows), atol=0.01)
    assert (ours.cost_, ours.temperature_) == (3, 1)


@pytest.mark.parametrize("documents", [20, 1200], ids=["fewer than the features", "sampled for the axes"])
def test_correlated_embeddings_give_the_scores_of_scikit_learn(documents):
    random = np.random.default_rng(1)
    latent = random.normal(size=(documents, 30))
    labels = np.argmax(latent[:, :3] + random.normal(size=(documents, 3)), axis=1)
    vectors = (5 + (latent / np.arange(1, 31) ** 1.5) @ random.normal(size=(30, 30))).astype(np.float32)
    vectors[:, 7] = 2
    rows = StandardScaler().fit_transform(vectors.astype(np.float64)) * 2 / np.sqrt(30)

    ours = semlat.SVM(features="precomputed").fit(vectors, labels)
    theirs = LinearSVC(dual=False, tol=1e-9).fit(rows, labels)
    np.testing.assert_allclose(ours.decision_function(vectors), theirs.decision_function(rows), atol=0.02)

    ours = semlat.Logistic(cost=30, features="precomputed").fit(vectors, labels)
    theirs = LogisticRegression(C=30, tol=1e-9, max_iter=2000).fit(rows, labels)
    np.testing.assert_allclose(ours.predict_proba(vectors), theirs.predict_proba(rows), atol=0.01)


def test_balanced_naive_bayes_is_scikit_learns_with_balanced_sample_weights():
    counts, labels = planted(300, 7)
    ours = semlat.NaiveBayes(smoothing=1, class_weight="balanced", keep_all=True).fit(counts, labels)
    theirs = MultinomialNB().fit(counts, labels, sample_weight=compute_sample_weight("balanced", labels))
    np.testing.assert_allclose(ours.predict_proba(counts), theirs.predict_proba(counts), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 6])
def test_the_chosen_cost_gives_honest_probabilities_and_nearly_the_least_loss_on_new_documents(classes):
    counts, labels = planted(800, classes)
    new, truth = planted(4000, classes, seed=2)

    def loss(model):
        return -np.log(model.predict_proba(new)[np.arange(len(truth)), truth]).mean()

    model = semlat.Logistic().fit(counts, labels)
    assert abs(model.predict_proba(new).max(axis=1).mean() - model.score(new, truth)) < 0.03
    assert loss(model) < 1.02 * min(loss(semlat.Logistic(cost=2.0**n).fit(counts, labels)) for n in range(-2, 9))
    given = semlat.Logistic(cost=model.cost_).fit(counts, labels)
    tempered = softmax(np.log(given.predict_proba(new)) / model.temperature_, axis=1)
    np.testing.assert_allclose(tempered, model.predict_proba(new), atol=0.01)


def test_labels_that_are_noise_get_no_confidence():
    counts, labels = planted(600, 2)
    model = semlat.Logistic().fit(counts, np.random.default_rng(1).permutation(labels))
    assert np.abs(model.predict_proba(counts)[:, 1] - labels.mean()).mean() < 0.05
