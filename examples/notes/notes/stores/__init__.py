"""One module for each database. Import only the one in use: their drivers are optional."""
