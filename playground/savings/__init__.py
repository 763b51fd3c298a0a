"""One ranked plan for a bill. It joins Compare's replays to the faults that Traces finds."""
