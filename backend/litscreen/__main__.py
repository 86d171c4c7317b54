from litscreen.cli import main

main()
