from sepsismart.cli import main

main()
