"""The engine: Python on distinct pieces of text, NumPy on tokens. See docs/architecture.md."""
