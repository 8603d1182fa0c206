"""Scripts that fit the weights which ship in the package."""
