"""`textvec check`: the rules that find fault with records, and the verdict on what they find."""
