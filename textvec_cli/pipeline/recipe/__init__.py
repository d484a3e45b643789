"""From options to a recipe: the analyzer, the column rules and the weighting, checked before any text is read."""
