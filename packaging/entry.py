"""What a bundle runs."""

from tray.cli import main

main()
