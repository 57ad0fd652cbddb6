"""What an analysis reports beyond reliability and scores, and the result that holds it all."""
