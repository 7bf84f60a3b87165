from muxctl.cli import main

main()
