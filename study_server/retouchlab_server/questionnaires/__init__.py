"""The kinds of question that can be asked before and after the trials."""
