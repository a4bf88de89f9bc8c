"""The server side of `%%agent`: from a cell to a turn, and the answer back."""
