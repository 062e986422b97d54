"""The PDF report, and the client's handout."""
