"""What the teaching pages do, with no drawing. All of it is read from, or written as, events."""
