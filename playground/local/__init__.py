"""The model that the app runs itself: its files, its process, and its exact counts."""
