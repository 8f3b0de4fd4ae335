"""The syntax of users' files, as a stream: compression, encodings, tables and JSON. It knows no worlds and no logs."""
