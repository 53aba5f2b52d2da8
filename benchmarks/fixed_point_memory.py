"""Peak memory of a fixed-point GNN's training step at 10 and at 100 iterations.

    python benchmarks/fixed_point_memory.py

Each count runs in a fresh process. Needs Linux, where ``ru_maxrss`` is in kilobytes.
"""

import logging
import multiprocessing
import resource

NODES, WIDTH = 20_000, 64


def megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(iterations: int) -> None:
    import torch

    from textgraph.nn import FixedPointGNN

    # No residual is under a negative tolerance, so both solves run to the limit and say so.
    logging.getLogger("textgraph").setLevel(logging.ERROR)
    torch.manual_seed(0)
    model = FixedPointGNN(WIDTH, WIDTH, tolerance=-1, max_iterations=iterations)
    x, edges = torch.randn(NODES, WIDTH), torch.randint(NODES, (2, 3 * NODES))
    before = megabytes()
    result = model(x, edges)
    result.nodes.square().mean().backward()
    peak = megabytes()
    print(
        f"{int(result.iterations)} iterations: {peak:.0f} MB, {peak - before:.0f} MB for the step"
    )


if __name__ == "__main__":
    for count in (10, 100):
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(count,))
        process.start()
        process.join()
