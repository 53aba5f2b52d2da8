import runpy
from pathlib import Path

import networkx
import torch
from torch_geometric.utils import from_networkx

RECIPES = Path(__file__).parents[2] / "recipes"


def test_pagerank_carries_over_to_a_larger_graph():
    recipe = runpy.run_path(RECIPES / "pagerank.py")
    torch.manual_seed(0)
    model, graph = recipe["train"](100), recipe["random_graph"](500)
    error = recipe["relative_error"]
    assert error(model(graph), graph) < 0.1 < error(recipe["one_step"](graph), graph)


def test_the_gin_recipe_learns_shape_with_sums_and_not_with_means():
    recipe = runpy.run_path(RECIPES / "gin_paper.py")
    graphs = [from_networkx(networkx.path_graph(6)), from_networkx(networkx.star_graph(5))] * 4
    for label in (0, 1):
        graphs[label].x, graphs[label].y = torch.ones(6, 1), torch.tensor([label])
    torch.manual_seed(0)
    assert list(recipe["accuracies"](graphs, graphs, 40))[-1] == 1
    assert max(recipe["accuracies"](graphs, graphs, 40, aggregation="mean")) == 0.5
    assert recipe["kernel_training_accuracy"](graphs) == 1
