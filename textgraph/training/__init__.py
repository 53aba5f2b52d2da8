"""Settings, the training loop, metrics, distillation and export."""
