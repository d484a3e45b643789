"""What CSV and TSV share: finding the layout, parsing rows, and telling records from the rest."""
