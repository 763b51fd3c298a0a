"""What the features share: the ledger, replay, needs, checks, the diff of two requests, and reports."""
