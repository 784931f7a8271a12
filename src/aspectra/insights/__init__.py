"""From results to answers: themes, statistics and the report."""
