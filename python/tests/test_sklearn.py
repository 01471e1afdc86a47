"""scikit-learn's own checks of its conventions, for every estimator."""

import numpy as np
import pytest
import semlat
from sklearn.exceptions import SkipTestWarning
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import check_estimator


class AtLeastTwoTopics:
    """Some checks ask for one topic, to save time. Correlations need two."""

    def _training_parameters(self, documents):
        parameters = super()._training_parameters(documents)
        return parameters | {"n_components": 2} if parameters.get("n_components") == 1 else parameters


class CheckedCTM(AtLeastTwoTopics, semlat.CTM):
    pass


def is_even(documents):
    return np.ravel(documents.form.rows.sum(axis=1)) % 2 < 1


class CheckedSTM(AtLeastTwoTopics, semlat.STM):
    """The checks give matrices, which have no column for a formula. This makes one from each row's length."""

    def _settled(self, X):
        documents = super()._settled(X)
        return semlat.with_columns(documents, side=np.where(is_even(documents), "even", "odd"))


class CheckedDTM(semlat.DTM):
    """As `CheckedSTM`, with a time from each row's length."""

    def _settled(self, X):
        documents = super()._settled(X)
        return semlat.with_columns(documents, time=np.where(is_even(documents), 2000, 2001))


ESTIMATORS = [
    semlat.LDA(n_iter=3),
    semlat.LDA(n_iter=3, method="online"),
    semlat.PLSI(n_iter=3),
    CheckedCTM(n_iter=3, restarts=1),
    CheckedSTM(prevalence="side", content="side", n_iter=3, restarts=1),
    CheckedDTM(time_column="time", drift=0.1, n_iter=3),
    semlat.TFIDF(),
    semlat.BM25(),
    semlat.LSA(),
    semlat.PCA(),
    semlat.NaiveBayes(),
    semlat.SVM(),
    semlat.Logistic(),
]
# The checks that cannot apply, and why.
SKIPPED = {
    "check_array_api_input": "semlat computes in Rust, and takes arrays of no other namespace than NumPy's",
    "check_class_weight_classifiers": "it gives negative counts, and a dict of weights where semlat takes 'balanced'",
}
ONLINE_FAILURES = {
    "check_fit_score_takes_y": "it gives partial_fit the documents of fit, and an update refuses to count any twice",
}
GROUP_FAILURES = {"check_fit2d_1sample": "a single document has a single group or period, and the error says that"}
WITHOUT_DATA = [
    "check_estimator_repr",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_get_params_invariance",
    "check_set_params",
    "check_valid_tag_types",
    "check_mixin_order",
    "check_transformers_unfitted",
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_the_estimator_passes_every_check_that_can_apply(estimator):
    excused = SKIPPED | (ONLINE_FAILURES if getattr(estimator, "method", None) == "online" else {})
    excused |= GROUP_FAILURES if isinstance(estimator, (semlat.STM, semlat.DTM)) else {}
    results = check_estimator(estimator, on_fail=None)
    faults = [result for result in results if result["status"] != "passed" and result["check_name"] not in excused]
    assert not faults, "\n".join(f"{fault['check_name']}: {fault['exception']!r:.300}" for fault in faults)
    assert len(results) > 40


@pytest.mark.parametrize("estimator", [semlat.Word2Vec(), semlat.FastText()], ids=repr)
def test_word_vectors_pass_the_checks_that_need_no_matrix(estimator):
    """All other checks fit on a matrix, which has no word order. CountVectorizer is excused from them too."""
    with pytest.warns(SkipTestWarning, match="requires input"):
        check_estimator(estimator)
    for name in WITHOUT_DATA:
        getattr(estimator_checks, name)(type(estimator).__name__, estimator)
