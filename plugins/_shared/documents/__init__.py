"""Documents with little or no markup."""
