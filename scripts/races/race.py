"""Times semlat and its peers on the same work, and scores all their results alike."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scores
import tomotopy
import topica
from gensim.matutils import Sparse2Corpus
from gensim.models import KeyedVectors, LdaModel, Word2Vec
from jobs import BETA, RATES, Job, parser
from scipy.spatial.distance import cdist
from scores import ALPHA_SUM, Scores
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer

THREADS = os.cpu_count() or 1


class Finish(NamedTuple):
    tool: str
    seconds: float
    scores: Scores


def seconds_of(call: Callable[..., object], *arguments: object, **named: object) -> float:
    start = time.perf_counter()
    call(*arguments, **named)
    return time.perf_counter() - start


def run_semlat(job: Job) -> float:
    return job.run("--device", job.options.device, "--threads", THREADS)


def semlat_array(job: Job, name: str) -> tuple[Any, list[str]]:
    folder = job.exported("npy")
    return np.load(folder / f"{name}.npy"), (folder / "vocabulary.txt").read_text().split()


def semlat_topics(job: Job) -> Finish:
    return Finish("semlat", run_semlat(job), scores.of_topics(*semlat_array(job, "topic_word"), job.parts[1]))


def counted(job: Job) -> tuple[Any, list[str]]:
    counter = CountVectorizer(analyzer=list)
    return counter.fit_transform(job.parts[0]), counter.get_feature_names_out().tolist()


def gibbs(job: Job) -> Iterator[Finish]:
    train, held_out = job.parts
    model = tomotopy.LDAModel(k=job.size, alpha=ALPHA_SUM / job.size, eta=BETA, seed=1)
    model.optim_interval = 0
    for document in train:
        model.add_doc(document)
    # It builds its tables in the first call.
    model.train(0, workers=THREADS)
    seconds = seconds_of(model.train, job.iterations, workers=THREADS)
    topics = [model.get_topic_word_dist(topic) for topic in range(job.size)]
    yield Finish("tomotopy", seconds, scores.of_topics(topics, list(model.used_vocabs), held_out))

    corpus = topica.Corpus.from_documents(train)
    fixed = {"alpha_sum": ALPHA_SUM, "beta": BETA, "optimize_interval": 0, "num_threads": THREADS}
    lean = {"num_samples": 1, "sample_interval": 1, "keep_theta_draws": False, "progress": False}
    for sampler in "sparse", "warp":
        model = topica.LDA(job.size, sampler=sampler, **fixed)
        seconds = seconds_of(model.fit, corpus, iters=job.iterations, check_every=job.iterations, **lean)
        yield Finish(f"topica {sampler}", seconds, scores.of_topics(model.topic_word, list(model.vocabulary), held_out))
    yield semlat_topics(job)


def variational(job: Job) -> Iterator[Finish]:
    (counts, words), held_out, alpha = counted(job), job.parts[1], ALPHA_SUM / job.size
    priors = {"doc_topic_prior": alpha, "topic_word_prior": BETA}
    model = LatentDirichletAllocation(job.size, max_iter=job.iterations, n_jobs=THREADS, random_state=1, **priors)
    yield Finish("scikit-learn", seconds_of(model.fit, counts), scores.of_topics(model.components_, words, held_out))

    batch = {"passes": job.iterations, "update_every": 0, "eval_every": None, "random_state": 1}
    model = LdaModel(num_topics=job.size, id2word=dict(enumerate(words)), alpha=[alpha] * job.size, eta=BETA, **batch)
    seconds = seconds_of(model.update, list(Sparse2Corpus(counts.T)))
    yield Finish("gensim", seconds, scores.of_topics(model.get_topics(), words, held_out))
    yield semlat_topics(job)


def word2vec(job: Job) -> Iterator[Finish]:
    usual = {"window": 5, "negative": 5, "min_count": 5, "sample": 1e-4, "workers": THREADS, "seed": 1}
    model = Word2Vec(vector_size=job.size, sg=int(job.race == "skipgram"), alpha=RATES[job.race], **usual)
    # From a file, gensim's threads do not wait for the interpreter.
    model.build_vocab(corpus_file=str(job.text))
    amount = {"total_words": model.corpus_total_words, "epochs": job.iterations}
    seconds = seconds_of(model.train, corpus_file=str(job.text), **amount)
    yield Finish("gensim", seconds, scores.of_vectors(model.wv, job.options.data))

    seconds = run_semlat(job)
    vectors = KeyedVectors.load_word2vec_format(str(job.exported("word2vec")))
    yield Finish("semlat", seconds, scores.of_vectors(vectors, job.options.data))


def lsa(job: Job) -> Iterator[Finish]:
    (counts, words), model = counted(job), TruncatedSVD(job.size, random_state=1)
    seconds = seconds_of(model.fit, counts.astype(np.float32))
    yield Finish("scikit-learn", seconds, scores.of_components(model.components_, counts))

    seconds = run_semlat(job)
    components, own_words = semlat_array(job, "components")
    assert sorted(own_words) == words
    yield Finish("semlat", seconds, scores.of_components(components[:, np.argsort(own_words)], counts))


def jensen_shannon(job: Job) -> Iterator[Finish]:
    left, right = (rows.astype(np.float64) for rows in job.matrices)
    truth = np.empty((len(left), len(right)))
    yield Finish("SciPy", seconds_of(cdist, left, right, "jensenshannon", out=truth), {"error": 0})
    yield Finish("semlat", run_semlat(job), {"error": np.abs(np.load(job.output()) - truth).max()})


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--device", default="cpu")
    races = {"gibbs": gibbs, "variational": variational, "lsa": lsa, "jensen-shannon": jensen_shannon}
    finishes = []
    with tempfile.TemporaryDirectory() as folder:
        job = Job(options.parse_args(), Path(folder))
        for finish in races.get(job.race, word2vec)(job):
            figures = (f"{name} {value:.5g}" for name, value in finish.scores.items())
            print(f"{finish.tool:<14}{finish.seconds:8.2f} s", *figures, sep="  ", flush=True)
            finishes.append(finish)
    ours, rivals = finishes.pop(), [peer.scores for peer in finishes]
    # A peer gets twice the allowance that semlat does.
    seconds, tool = min((peer.seconds, peer.tool) for peer in finishes if scores.shortfall(peer.scores, rivals) <= 2)
    quality = "holds" if scores.shortfall(ours.scores, rivals) <= 1 else "falls short"
    print(f"{job.race}: {seconds / ours.seconds:.1f} times as fast as {tool}; quality {quality}")


if __name__ == "__main__":
    main()
