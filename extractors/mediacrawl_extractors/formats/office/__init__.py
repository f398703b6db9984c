"""Word, Excel, PowerPoint, Visio, Publisher, OpenDocument and RTF, and the containers that they share."""
