from spacy_disambig.cli import main

main()
