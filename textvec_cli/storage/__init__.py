"""Reading and writing textvec's files: vocabularies, matrices and exports, and the rules for replacing them."""
