"""``python -m textgraph``, the form that torchrun and accelerate launch take."""

from textgraph.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
