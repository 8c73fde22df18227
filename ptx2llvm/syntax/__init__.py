"""From PTX text to a list of statements whose names are resolved."""
