"""All the code that calls PDFium or pdfminer.six."""
