"""Getting photos ready for a study, and checking them before anyone is paid to rate them."""

DEFAULT_MAX_SIDE = 1600
LEAST_SIDE, GREATEST_SIDE = 64, 8000
