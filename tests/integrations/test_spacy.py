import spacy

TEXT = "Mira Okafor was born in Lisbon."


def pipeline(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("textgraph", config={"model": str(folder)})
    return nlp


def test_entities_reach_the_doc_and_earlier_ones_stay(tagger_folder, tagger):
    nlp = pipeline(tagger_folder)
    found = [(e.text, e.start_char, e.end_char, e.label_, e._.score) for e in nlp(TEXT).ents]
    assert found == tagger(TEXT).entities != []
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "Okafor"}])
    docs = list(nlp.pipe([TEXT, ""]))
    assert [[(e.text, e.label_) for e in doc.ents] for doc in docs] == [
        [("Okafor", "X"), ("Lisbon", "LOC")],
        [],
    ]


def test_topics_reach_the_doc(classifier_folder, classifier):
    assert pipeline(classifier_folder)(TEXT).cats == classifier(TEXT).scores
