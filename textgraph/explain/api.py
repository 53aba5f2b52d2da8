"""``explain``: checking the request, and choosing what to explain."""

from textgraph.errors import TextgraphError
from textgraph.explain.entities import entity_reasons
from textgraph.explain.explanation import Explanation
from textgraph.explain.topics import topic_reasons
from textgraph.runtime.classifier import Classifier
from textgraph.runtime.model import blank
from textgraph.runtime.tagger import Tagger
from textgraph.text.document import Document, Entity
from textgraph.text.layout.passages import Tokens
from textgraph.text.quoting import quote, quote_all

# The model reads the text again for each word and edge, so time grows with the square of these.
MOST_WORDS = 1_000
MOST_TRANSFORMER_WORDS = 150


def explain(
    model: Tagger | Classifier, text: str | Document, target: str | Entity | None = None
) -> Explanation:
    """Measure how much each word and edge adds to the probability of each entity or label.

    Args:
        model: A tagger or a classifier.
        text: At most 1,000 words and 10,000 characters; 150 words for a model with a transformer.
            A ``Document`` brings its own tokens, edges and features.
        target: By default, everything that the model finds. For a classifier, any of its labels.
            For a tagger, a label whose entities are wanted, or one ``Entity``, found or not.
    """
    tokens = _tokens(model, text)
    if isinstance(target, Entity) and isinstance(model, Classifier):
        raise TextgraphError(
            "A classifier finds no entities. Give one of its labels as the target."
        )
    label = target.label if isinstance(target, Entity) else target
    learned = model.objective.labels  # what is matched, and not learned, has nothing to explain
    if label is not None and label not in learned:
        raise TextgraphError(
            f"The model's network has no label {quote(label)}. It has {quote_all(learned)}."
        )
    document = model(text)
    if isinstance(model, Classifier):
        labels = [label] if label else document.labels or [str(document.label)]
        edges, reasons = topic_reasons(model, document, tokens, labels)
    else:
        wanted = [label] if label else learned
        found = [entity for entity in document.entities if entity.label in wanted]
        entities = [target] if isinstance(target, Entity) else found
        edges, reasons = entity_reasons(model, tokens, entities)
    offsets = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    return Explanation(document, list(tokens.words), offsets, edges, reasons)


def _tokens(model: Tagger | Classifier, given: str | Document) -> Tokens:
    text = given.text if isinstance(given, Document) else given
    if not isinstance(text, str):
        raise TextgraphError(f"explain takes one string, not a {type(text).__name__}.")
    if len(text) > (longest := model.tokeniser.rules.passage_characters):
        raise TextgraphError(
            f"The text has {len(text):,} characters, and the limit is {longest:,}. "
            "Explain a part of it."
        )
    [(_, tokens)] = model.tokeniser.batches([blank(given)])
    limit = MOST_WORDS if model.transformer is None else MOST_TRANSFORMER_WORDS
    if len(tokens.words) > limit:
        raise TextgraphError(
            f"The text has {len(tokens.words):,} words, and the limit is {limit:,}. "
            "Explain a part of it."
        )
    return tokens
