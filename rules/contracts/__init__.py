"""A contract's key terms, as quotations, and the checks on its sums."""
