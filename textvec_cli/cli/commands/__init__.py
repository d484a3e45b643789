"""One module for each command. They import the pipeline late, so that `--help` needs no NumPy."""
