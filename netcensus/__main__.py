from netcensus.cli import main

main()
