"""Opening a web address: which may be opened, and how it is fetched within limits."""
