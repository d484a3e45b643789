"""From a path to bytes: folders, archives, compressed files and pipes."""
