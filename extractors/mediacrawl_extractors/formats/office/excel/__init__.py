"""What the Excel formats share, so that a workbook gives the same text however it was saved."""
