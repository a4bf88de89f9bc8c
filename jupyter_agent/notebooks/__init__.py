"""Documents, execution, and outputs as a model reads them."""
