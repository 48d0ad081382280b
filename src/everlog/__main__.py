from everlog.cli import main

main()
