"""How well observers agree: ICCs, variance components, Krippendorff's alpha and split halves."""
