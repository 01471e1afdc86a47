"""Scores say whether their documents were trained on, and a recall is promised only where it holds."""

import math
import pickle
import random

import pytest
import semlat

WORDS = [f"w{number}" for number in range(300)]
TEXTS = [" ".join(random.Random(seed).choices(WORDS, k=6)) for seed in range(600)]


def test_a_score_says_what_it_was_measured_on():
    model = pickle.loads(pickle.dumps(semlat.LDA(2, n_iter=2, device="cpu").fit(TEXTS[:300])))
    with pytest.warns(semlat.SemlatWarning, match="trained on about 100%"):
        own = model.score(TEXTS[:300])
    assert (own.exposure, own.trained_share) == ("trained on", 1)
    assert model.perplexity(TEXTS[:1]).exposure == "could not be checked"
    assert semlat.coherence(model, TEXTS[:300]).exposure == "trained on"
    held_out = pickle.loads(pickle.dumps(model.perplexity(TEXTS[300:])))
    assert (held_out.exposure, held_out.trained_share) == ("held out", None)
    assert held_out == pytest.approx(math.exp(-model.score(TEXTS[300:])))


def test_relevance_promises_no_recall_without_the_training_corpus():
    model = semlat.LSA(3, device="cpu").fit(TEXTS[:99])
    with pytest.warns(semlat.SemlatWarning, match="the reference is 100% of the model's training text"):
        whole = semlat.relevance(model, TEXTS[300:], TEXTS[:99], recall=0.9, metric="cosine")
    assert whole.expected_recall == pytest.approx(0.9)
    with pytest.warns(semlat.SemlatWarning, match="no recall can be promised"):
        assert math.isnan(semlat.relevance(model, TEXTS[300:], TEXTS[:50]).expected_recall)
