"""From reports to the blocks that `terminal.py` prints."""
