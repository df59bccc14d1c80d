"""How likely each line of a text is in each language, by py3langid's naive Bayes model of runs of bytes.

The library judges one text at a call, and walks its bytes in Python. Here all the lines of a page are judged at once.
"""

from collections.abc import Collection, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE
from py3langid.modelio import load_model
from scipy.sparse import csr_array

_LONGEST_RUN: Final = 6  # Bytes. The model's automaton remembers no more, so that many steps find every state.


class LanguageModel:
    def __init__(self, without: Collection[str] = ()) -> None:
        weights, _, tags, moves, rows, features = load_model(MODEL_DIR / MODEL_FILE)
        kept = [place for place, tag in enumerate(tags) if tag not in without]
        self.tags: list[str] = [tags[place] for place in kept]
        self._weights = weights.take(kept, axis=1).astype(np.float32)
        self._moves = np.asarray(moves)
        self._rows = np.asarray(rows, np.intp) * 256
        self._features = np.array(features, np.int32)

    def scores(self, lines: Sequence[bytes]) -> NDArray[np.float32]:
        """Log-likelihoods, with a row for each line and a column for each of `tags`. No line may hold a line break."""
        data = np.frombuffer(b" " + b" \n ".join(lines) + b" \n", np.uint8)
        states = np.zeros(len(data) + 1, np.intp)
        for _ in range(_LONGEST_RUN):
            states[1:] = self._moves.take(self._rows.take(states[:-1]) + data)
        features = self._features.take(states[1:])
        places = (features >= 0).nonzero()[0]
        bounds = np.zeros(len(lines) + 1, np.int32)
        bounds[1:] = places.searchsorted((data == ord("\n")).nonzero()[0])
        counts = (np.ones(len(places), np.float32), features[places], bounds)
        scores: NDArray[np.float32] = csr_array(counts, shape=(len(lines), len(self._weights))) @ self._weights
        return scores
