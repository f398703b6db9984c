"""Text in pictures, read with Tesseract."""
