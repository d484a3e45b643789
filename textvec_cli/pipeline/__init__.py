"""The steps of a run, from settings and paths to a vocabulary or a matrix. The command and the API share them."""
