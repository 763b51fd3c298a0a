"""The Lessons page: the list of lessons, and one lesson beside the Chat page's own components."""
