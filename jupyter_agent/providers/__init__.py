"""Keys and addresses that the user gives in a form, in place of variables."""
