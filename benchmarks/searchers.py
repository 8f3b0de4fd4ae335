"""The usual ways to match a title to a catalog's: character n-gram TF-IDF, and rapidfuzz.

Each is made from the catalog's texts, and then finds the best of some of them, or of all, for one title at a time.
"""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process
from sklearn.feature_extraction.text import TfidfVectorizer

Searcher = Callable[[str, Sequence[int] | None], tuple[int, float]]  # gives a position and its similarity


def tfidf(texts: Sequence[str]) -> Searcher:
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, dtype=np.float32)
    by_trigram = vectorizer.fit_transform(texts).T.tocsr()  # an inverted index

    def find(title: str, among: Sequence[int] | None) -> tuple[int, float]:
        query = vectorizer.transform([title])
        cosines = query.data @ by_trigram[query.indices]
        best = int(cosines.argmax()) if among is None else among[cosines[among].argmax()]
        return best, float(cosines[best])

    return find


def fuzzy(texts: Sequence[str]) -> Searcher:
    cleaned = list(map(default_process, texts))

    def find(title: str, among: Sequence[int] | None) -> tuple[int, float]:
        choices = cleaned if among is None else [cleaned[position] for position in among]
        found = process.extractOne(default_process(title), choices, scorer=fuzz.token_set_ratio)
        assert found is not None
        _, similarity, best = found
        return best if among is None else among[best], similarity

    return find
