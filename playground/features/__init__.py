"""What each page does, without Streamlit: one folder for each page."""
