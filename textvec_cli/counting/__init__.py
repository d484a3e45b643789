"""The engine that counts tokens.

It runs Python once for each distinct piece of text, and NumPy for all that is done to each token. See
docs/architecture.md.
"""
