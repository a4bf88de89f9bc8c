"""The gate that stands before every tool, and the requests that it makes."""
