"""One file for each client, with one subclass of `driver.Driver` in it."""
