"""What a class adds to the pages."""
