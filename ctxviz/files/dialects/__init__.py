"""One module for each way of writing a single message, which files of many formats may hold."""
