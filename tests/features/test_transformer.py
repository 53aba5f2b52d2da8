from textgraph.features.transformer import Transformer


def test_every_word_gets_a_vector(tiny_encoder):
    blocks = [["Ada", "\u200b", "[SEP]", "\ud800"], [], ["wrote"] * 200]
    assert Transformer(tiny_encoder).encode(blocks).shape == (204, 32)
