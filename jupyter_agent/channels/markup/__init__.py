"""A model's Markdown as chat messages, for any service.

`parsing.parse` gives blocks, and `splitting.split` packs them into messages in a service's
`Dialect`. Nothing in this folder knows one service's syntax.
"""
