"""Repeat the graph classification experiments of "How Powerful are Graph Neural Networks?".

    python recipes/gin_paper.py MUTAG --root data/graphs
    python recipes/gin_paper.py MUTAG --root data/graphs --plot training.svg

The protocol is the paper's: 5 layers counting the input, 2-layer MLPs, batch normalisation, Adam at
0.01 halved every 50 epochs, and the best epoch of the validation curve averaged over 10 folds. That
epoch is chosen on the folds it is scored on, so the figure is for comparing with the paper only.
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.datasets import TUDataset
from torch_geometric.loader import DataLoader
from torch_geometric.nn import global_add_pool
from torch_geometric.transforms import OneHotDegree
from torch_geometric.utils import degree

from textgraph.graphs.wl import subtree_kernel
from textgraph.nn import GIN

LAYERS, WIDTH, BATCH_SIZE, DROPOUT = 4, 32, 32, 0.5
VARIANTS: dict[str, dict[str, Any]] = {
    "sum, MLP (GIN-0)": {},
    "sum, MLP (GIN-ε)": {"learn_eps": True},
    "sum, one layer": {"mlp": False},
    "mean, MLP": {"aggregation": "mean"},
    "mean, one layer": {"aggregation": "mean", "mlp": False},
    "max, MLP": {"aggregation": "max"},
    "max, one layer": {"aggregation": "max", "mlp": False},
}


class GraphClassifier(nn.Module):
    """Adds up a linear score of each layer's sum over the nodes."""

    def __init__(self, features: int, classes: int, **variant: Any) -> None:
        super().__init__()
        self.gin = GIN(features, WIDTH, LAYERS, batch_norm=True, **variant)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(width, classes), nn.Dropout(DROPOUT))
            for width in [features] + [WIDTH] * LAYERS
        )

    def forward(self, graphs: Batch) -> Tensor:
        states = self.gin.states(graphs.x, graphs.edge_index)
        sums = [global_add_pool(state, graphs.batch, graphs.num_graphs) for state in states]
        return torch.stack([head(s) for head, s in zip(self.heads, sums, strict=True)]).sum(0)


def accuracies(
    train: Sequence[Data], scored: Sequence[Data], epochs: int, **variant: Any
) -> Iterator[float]:
    """Train on ``train``, and yield the accuracy on ``scored`` after each epoch."""
    classes = 1 + max(int(graph.y) for graph in train)
    model = GraphClassifier(train[0].num_features, classes, **variant)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, step_size=50, gamma=0.5)
    batches = DataLoader(train, BATCH_SIZE, shuffle=True)
    held = Batch.from_data_list(scored)
    for _ in range(epochs):
        model.train()
        for batch in batches:
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(batch), batch.y).backward()
            optimiser.step()
        schedule.step()
        with torch.no_grad():
            correct = model.eval()(held).argmax(1) == held.y
        yield correct.float().mean().item()


def cross_validate(graphs: Sequence[Data], epochs: int, seed: int) -> np.ndarray:
    """``[10, epochs]``: each fold's validation accuracy."""
    labels = [int(graph.y) for graph in graphs]
    folds = StratifiedKFold(10, shuffle=True, random_state=seed).split(labels, labels)
    return np.array(
        [
            list(accuracies([graphs[i] for i in train], [graphs[i] for i in held], epochs))
            for train, held in folds
        ]
    )


def kernel_training_accuracy(graphs: Sequence[Data]) -> float:
    """How well a nearly hard-margin SVM on the WL subtree kernel fits the graphs."""
    kernel, labels = subtree_kernel(graphs, LAYERS), [int(graph.y) for graph in graphs]
    return SVC(kernel="precomputed", C=1000).fit(kernel, labels).score(kernel, labels)


def plot_training(graphs: Sequence[Data], epochs: int, title: str, path: str) -> None:
    """Plot each variant's accuracy on the graphs it trains on, against the WL kernel's."""
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 4), layout="constrained")
    ceiling = kernel_training_accuracy(graphs)
    axes.axhline(ceiling, color="black", linestyle="--", label="WL subtree kernel")
    print(f"WL subtree kernel: {ceiling:.1%}")
    for name, variant in VARIANTS.items():
        curve = list(accuracies(graphs, graphs, epochs, **variant))
        axes.plot(range(1, epochs + 1), curve, label=name, linewidth=0.8)
        print(f"{name}: {np.mean(curve[-10:]):.1%} over the last 10 epochs")
    axes.set(title=title, xlabel="Epoch", ylabel="Training accuracy", ylim=(0.6, 1.01))
    figure.legend(loc="outside right center")
    figure.savefig(path)


def load(root: str, name: str) -> list[Data]:
    """A TU data set. Graphs with no node labels get their degrees, as in the paper."""
    graphs = list(TUDataset(root, name))
    if graphs[0].x is None:
        highest = max(int(degree(graph.edge_index[0]).max()) for graph in graphs)
        graphs = [OneHotDegree(highest)(graph) for graph in graphs]
    return graphs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", help="a TU data set, such as MUTAG or PROTEINS")
    parser.add_argument("--root", required=True, help="holds NAME/raw/, or PyG downloads it there")
    parser.add_argument("--epochs", type=int, default=350)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", metavar="FILE", help="plot training accuracy (needs matplotlib)")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    graphs = load(args.root, args.name)
    if args.plot:
        plot_training(graphs, args.epochs, args.name, args.plot)
        return
    curves = 100 * cross_validate(graphs, args.epochs, args.seed)
    best = curves.mean(0).argmax()
    print(
        f"{args.name}, GIN-0: {curves[:, best].mean():.1f} ± {curves[:, best].std():.1f} "
        f"at epoch {best + 1} of {args.epochs} ({curves[:, -1].mean():.1f} at the last)"
    )


if __name__ == "__main__":
    main()
