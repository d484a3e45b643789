"""What a word is. Plain Python on strings: no arrays, and no files but the built-in stop lists."""
