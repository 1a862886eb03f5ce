"""The messages of proto/. `make proto` writes the modules here."""
