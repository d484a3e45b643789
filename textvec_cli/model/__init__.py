"""Values and pure functions: vocabularies, rules, rows and weights. Nothing here opens a file."""
