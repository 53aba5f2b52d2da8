"""The model folder, and prediction on ONNX Runtime."""
