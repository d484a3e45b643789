- id: textvec-check
  name: textvec check
  description: Finds broken, garbled, leaked and repeated records. Give the corpus and any options in `args`.
  entry: textvec check
  language: python
  pass_filenames: false
