"""The name scan: find names, however they are spelt or cut short, with next to no grammar."""
