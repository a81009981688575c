"""Drawing, with Streamlit. Text that we did not write goes through `safe` or `answer`."""
