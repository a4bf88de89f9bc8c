"""What each turn changed, so that a person can keep or revert it cell by cell."""
