"""Word graphs and graph neural networks for entity tagging and topic classification."""
