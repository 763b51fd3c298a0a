"""The Chat page's components. Lessons use them too, so each is given the conversation to show."""
