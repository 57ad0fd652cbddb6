"""A participant's way through the study, apart from HTTP: entering, saving answers, and leaving."""
