"""The second half of the build: teaches a sentence model clauses, their meanings, and questions."""
