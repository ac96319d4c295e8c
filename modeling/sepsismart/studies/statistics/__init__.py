"""Statistics on plain arrays. Nothing here knows of studies or marts."""
