"""The fixed-point GNN: its transition, its solver, and the loop that both torch and ONNX run."""
