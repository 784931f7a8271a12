"""From files or texts to saved results and their summary: what `aspectra.summarize` and the commands share."""
