"""Builds the multilingual model, with the English one as its teacher."""
