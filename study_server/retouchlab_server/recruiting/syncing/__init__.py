"""`recruit sync`: its report, its automatic spending, and its watch."""
