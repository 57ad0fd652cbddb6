"""The ledger, each person's balance, and their reconciliation with the platform's records."""
