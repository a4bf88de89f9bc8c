"""The tool registry, and the file and shell tools."""
