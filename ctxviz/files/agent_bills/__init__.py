"""The billed calls of the longer agent logs, apart from their readers so that a scan can use them alone."""
