from searchlite.cli import main

main()
