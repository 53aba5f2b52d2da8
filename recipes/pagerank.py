"""Learn PageRank with a fixed-point GNN, and score it on graphs larger than any it trained on.

    python recipes/pagerank.py [--plot residual.svg]

Every node has the same input, so all that the network knows comes from its solve. The target is
NetworkX's PageRank times the node count, with damping 0.85. Needs networkx.
"""

import argparse

import networkx
import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

from textgraph.nn import FixedPointGNN
from textgraph.nn.fixed_point.solver import Solver

WIDTH = 16


def random_graph(nodes: int) -> Data:
    """Each node links to 1 to 6 others, so none dangles. Some are far likelier targets."""
    appeal = torch.randn(nodes).mul(0.75).exp()
    graph = networkx.DiGraph()
    graph.add_nodes_from(range(nodes))
    for node, links in enumerate(torch.randint(1, 7, (nodes,)).tolist()):
        targets = appeal.index_fill(0, torch.tensor(node), 0).multinomial(links)
        graph.add_edges_from((node, target) for target in targets.tolist())
    ranks = networkx.pagerank(graph, alpha=0.85, tol=1e-10, max_iter=1000)
    return Data(
        x=torch.ones(nodes, 1),
        edge_index=torch.tensor(list(graph.edges)).T,
        y=nodes * torch.tensor([ranks[node] for node in graph]),
    )


class Ranker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gnn = FixedPointGNN(1, WIDTH, layers=0, degree="sender", activation="relu")
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, graphs: Data) -> Tensor:
        return self.head(self.gnn(graphs.x, graphs.edge_index, batch=graphs.batch).nodes)[:, 0]


def train(steps: int) -> Ranker:
    """Fit by squared error on 256 graphs of 20 to 50 nodes."""
    batches = [
        Batch.from_data_list([random_graph(n) for n in torch.randint(20, 51, (8,)).tolist()])
        for _ in range(32)
    ]
    model = Ranker()
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps)
    for step in range(steps):
        batch = batches[step % len(batches)]
        optimiser.zero_grad()
        nn.functional.mse_loss(model(batch), batch.y).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return model.eval()


def relative_error(predicted: Tensor, graphs: Data) -> float:
    return ((predicted - graphs.y).abs() / graphs.y).mean().item()


def one_step(graphs: Data) -> Tensor:
    """A baseline: one step of PageRank's own iteration, from equal ranks."""
    source, target = graphs.edge_index
    return torch.full_like(graphs.y, 0.15).index_add(0, target, 0.85 / source.bincount()[source])


def plot_residual(model: Ranker, path: str) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6, 3.5), layout="constrained")
    tolerances = torch.logspace(0, -5, 100).tolist()
    for nodes in (50, 500, 5000):
        graph, residuals = random_graph(nodes), {}
        for tolerance in tolerances:
            model.gnn.solver = Solver(tolerance, 200)
            result = model.gnn(graph.x, graph.edge_index)
            residuals[int(result.iterations)] = float(result.residual)
        axes.semilogy(list(residuals), list(residuals.values()), label=f"{nodes:,} nodes")
    axes.set(title="The PageRank network's solve", xlabel="Iteration", ylabel="Residual")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", metavar="FILE", help="plot the residual (needs matplotlib)")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    model = train(args.steps)
    with torch.no_grad():
        for nodes in (50, 500, 5000):
            graphs = Batch.from_data_list([random_graph(nodes) for _ in range(10_000 // nodes)])
            print(
                f"{nodes:5} nodes: mean relative error {relative_error(model(graphs), graphs):.2%} "
                f"(one exact step: {relative_error(one_step(graphs), graphs):.2%})"
            )
        if args.plot:
            plot_residual(model, args.plot)


if __name__ == "__main__":
    main()
