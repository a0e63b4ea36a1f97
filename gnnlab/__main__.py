from gnnlab.cli import main

main()
