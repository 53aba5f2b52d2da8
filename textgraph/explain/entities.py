"""The reasons for a tagger's entities."""

from collections.abc import Iterable, Sequence

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.explain.explanation import Edge, Reason
from textgraph.explain.occlusion import Occlusion
from textgraph.runtime.tagger import Tagger
from textgraph.tasks.spans.decoding import Spans
from textgraph.text.document import Entity
from textgraph.text.layout.passages import Tokens


def entity_reasons(
    model: Tagger, tokens: Tokens, entities: Sequence[Entity]
) -> tuple[list[Edge], list[Reason]]:
    """The graph's edges, and a reason for each of ``entities``.

    Words are blanked and not deleted, since an entity has no probability once its words are gone.
    """
    occlusion = Occlusion(model, tokens)
    if not entities:
        return occlusion.edges, []
    spans = [_words_of(entity, tokens) for entity in entities]
    first, last = np.array([(span[0], span[-1]) for span in spans]).T
    label = np.array([model.objective.labels.index(entity.label) for entity in entities])

    def scores(batches: Iterable[np.ndarray]) -> np.ndarray:
        """Each entity's calibrated score in each copy of the graph, ``[copies, entities]``."""
        found = [
            model.scores(copy, Spans(first, last, label)) for batch in batches for copy in batch
        ]
        return np.reshape(found, (-1, len(entities)))

    [intact] = scores([occlusion.intact])
    words, edges = intact - scores(occlusion.blanked()), intact - scores(occlusion.cut())
    return occlusion.edges, [
        Reason(entity.label, float(intact[at]), spans[at], words[:, at], edges[:, at])
        for at, entity in enumerate(entities)
    ]


def _words_of(entity: Entity, tokens: Tokens) -> range:
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    if entity.start >= entity.end or entity.start not in starts or entity.end not in ends:
        raise TextgraphError(
            f"The span from {entity.start} to {entity.end} does not start and end with a word "
            "of the text. Check the entity's offsets."
        )
    return range(starts.index(entity.start), ends.index(entity.end) + 1)
