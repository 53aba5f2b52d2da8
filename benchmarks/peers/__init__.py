"""textgraph beside its peers: python -m benchmarks.peers --data-dir DIR."""
