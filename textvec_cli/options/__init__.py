"""Every option, declared once. The command line, the config file and `Vectorizer` are derived from these classes."""
