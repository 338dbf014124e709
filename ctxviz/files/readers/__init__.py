"""One module for each file format, listed in `files/formats.py`. No reader imports another."""
