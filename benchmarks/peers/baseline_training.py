"""Train CRFsuite, fastText or the SVM: baseline_training LIBRARY CORPUS OUT, among the peers."""

import pickle
import sys
import tempfile
from pathlib import Path

from benchmarks.peers.corpora import read_conll, read_topics, split_file
from benchmarks.peers.predictors import choose_labels, crf_features, fasttext_line, micro_f1


def train_crfsuite(corpus: Path, out: Path) -> None:
    import pycrfsuite

    settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 100, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer(params=settings, verbose=False)
    documents, tags = read_conll(split_file(corpus, "train"))
    sentences = (words for document in documents for words in document)
    for words, gold in zip(sentences, tags, strict=True):
        trainer.append(crf_features(words), gold)
    trainer.train(str(out / "model.crfsuite"))


def train_fasttext(corpus: Path, out: Path) -> None:
    import fasttext

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
        for text, (label,) in zip(*read_topics(split_file(corpus, "train")), strict=True):
            print(f"__label__{label}", fasttext_line(text), file=lines)
        lines.flush()
        # Ten dimensions, as in the fastText paper's experiments on this corpus.
        model = fasttext.train_supervised(
            lines.name, wordNgrams=2, epoch=50, lr=0.5, dim=10, thread=1, verbose=0
        )
    model.save_model(str(out / "model.bin"))


def train_svm(corpus: Path, out: Path) -> None:
    """One against the rest. C and, for multi-label data, the threshold are chosen on dev."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    texts, labels = read_topics(split_file(corpus, "train"))
    dev_texts, dev_labels = read_topics(split_file(corpus, "dev"))
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    features, dev_features = tfidf.fit_transform(texts), tfidf.transform(dev_texts)
    binarizer = MultiLabelBinarizer()
    targets, names = binarizer.fit_transform(labels), binarizer.classes_
    thresholds = np.linspace(-0.8, 0.2, 21) if max(map(len, labels)) > 1 else [np.inf]
    best = -1.0
    for c in (0.1, 0.3, 1.0, 3.0):
        svms = [LinearSVC(C=c, random_state=0).fit(features, target) for target in targets.T]
        weights = np.column_stack([svm.coef_[0] for svm in svms])
        bias = np.array([svm.intercept_[0] for svm in svms])
        scores = dev_features @ weights + bias
        f1, threshold = max(
            (micro_f1(dev_labels, choose_labels(scores, names, t)), t) for t in thresholds
        )
        print(f"C {c}, threshold {threshold:.2f}: {f1:.4f} on dev")
        if f1 > best:
            best, model = f1, (tfidf, weights, bias, names, threshold)
    (out / "model.pickle").write_bytes(pickle.dumps(model))


if __name__ == "__main__":
    library, corpus, out = sys.argv[1:]
    Path(out).mkdir()
    trainers = {"crfsuite": train_crfsuite, "fasttext": train_fasttext, "svm": train_svm}
    trainers[library](Path(corpus), Path(out))
