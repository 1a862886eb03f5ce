"""Which provider a call goes to, and where it goes when that one fails."""
