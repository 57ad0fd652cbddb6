"""Linear mixed models with independent random terms, fitted by REML: the one solver of reliability and comparisons."""
