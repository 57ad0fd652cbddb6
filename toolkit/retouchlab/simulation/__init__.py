"""Simulated observers, who take a study through its real HTTP interface."""
