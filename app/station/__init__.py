"""The one running thing: commands in, frozen state out. The window and the commands are its clients."""
