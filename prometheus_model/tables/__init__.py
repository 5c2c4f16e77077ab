"""Reading users' files as people save them, and writing results."""
