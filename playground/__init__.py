"""Context Playground: what a chat model was sent, what it cost, and what to send instead."""
