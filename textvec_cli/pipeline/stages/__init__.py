"""From documents to a matrix: scan the text once, fit a vocabulary, and transform the counts into rows."""
