"""Files: the two formats, the exports, safe writing and the spool."""
