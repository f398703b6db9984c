"""One module or folder for each format. `registry` says which MIME types each one reads."""
