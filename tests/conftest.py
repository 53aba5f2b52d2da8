"""Fixtures shared by the whole suite."""

import string

import pytest


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a random 3-layer BERT of width 32, whose pieces cover ASCII."""
    import torch
    import transformers

    characters = string.ascii_letters + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters]
    pieces += ["the", "in", "was", "born", "Ada", "London", "##ing", "##ed"]
    vocab = {piece: index for index, piece in enumerate(pieces)}
    config = transformers.BertConfig(
        vocab_size=len(vocab),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.1,  # large enough for context to change a word's vector
    )
    folder = tmp_path_factory.mktemp("tiny_encoder")
    transformers.BertTokenizer(vocab=vocab, do_lower_case=False).save_pretrained(folder)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.BertModel(config).save_pretrained(folder)
    return folder
