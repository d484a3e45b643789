"""From paths to shards: small, picklable descriptions of documents that any process can read."""
