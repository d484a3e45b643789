"""Questions asked of vocabularies and matrices. Each answer is a dataclass that feeds a table or JSON."""
