"""A proxy on 127.0.0.1 that passes an app's calls on, and writes its model calls down as a log."""
