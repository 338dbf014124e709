"""What a prefix cache does with each request, and why it missed."""
