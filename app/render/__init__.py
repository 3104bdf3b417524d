"""What is drawn, once for the window and the exports."""
