import itertools
import os
import subprocess
import sys

import networkx
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn import WLConv
from torch_geometric.utils import from_networkx

from textgraph.graphs.wl import readable_labels, subtree_kernel, wl_labels, wl_test
from textgraph.graphs.word_graph import word_graph


def partition(labels):
    return [labels.index(label) for label in labels]


@pytest.mark.parametrize("seed", range(3))
def test_each_round_splits_nodes_as_pyg_does(seed):
    torch.manual_seed(seed)
    colours, edges = torch.randint(2, (40,)), torch.randint(40, (2, 50))
    for labels in wl_labels(Data(x=colours.unsqueeze(1), edge_index=edges), 4):
        assert partition(labels) == partition(colours.tolist())
        colours = WLConv()(colours, edges)


def test_trees_are_told_apart_and_renumbering_is_not():
    trees = [from_networkx(tree) for tree in networkx.nonisomorphic_trees(8)]
    for first, second in itertools.combinations(trees, 2):
        assert wl_test(first, second).verdict == "not isomorphic"
    torch.manual_seed(0)
    for tree in trees:
        renumbered = Data(edge_index=torch.randperm(8)[tree.edge_index], num_nodes=8)
        assert wl_test(tree, renumbered).verdict == "not distinguished"


def test_a_hexagon_and_two_triangles_are_not_distinguished():
    triangles = networkx.disjoint_union(networkx.cycle_graph(3), networkx.cycle_graph(3))
    result = wl_test(from_networkx(networkx.cycle_graph(6)), from_networkx(triangles))
    assert result.distinguished_at is None


def test_a_late_difference_is_found():
    first, second = "a " * 20 + "b " + "a " * 22, "a " * 21 + "b " + "a " * 21
    # Word 10 sees "b" at round 10, and at round 11 that word 0 has only one neighbour.
    assert wl_test(first, second).distinguished_at == 11


def test_only_typed_edges_tell_a_text_from_its_reverse():
    texts = "dog bites man", "man bites dog"
    assert wl_test(*texts).distinguished_at is None
    assert wl_test(*(word_graph(text).to_pyg() for text in texts)).distinguished_at == 1
    forwards, backwards = readable_labels(texts, 1)[1]
    assert forwards == backwards[::-1] == ["dog bites", "dog bites man", "bites man"]


def test_equal_features_are_equal_in_any_dtype():
    assert wl_labels(Data(x=torch.tensor([[0, 1]])), 1) == wl_labels(
        Data(x=torch.tensor([[-0.0, 1.0]])), 1
    )


def test_the_kernel_counts_pairs_of_equal_labels():
    # "a b a" has {a: 2, b: 1}, then {a(b): 2, b(a, a): 1}; "a b" has {a, b}, then {a(b), b(a)}.
    assert subtree_kernel(["a b a", "a b", ""], 1).tolist() == [[10, 5, 0], [5, 4, 0], [0, 0, 0]]


def test_another_process_gets_the_same_labels_without_torch():
    code = (
        "import sys; from textgraph.graphs.wl import wl_labels;"
        "print(wl_labels('a b c', 2), 'torch' in sys.modules)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output == f"{wl_labels('a b c', 2)} False\n"
