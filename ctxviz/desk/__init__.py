"""What the desk says and does, apart from drawing it."""
