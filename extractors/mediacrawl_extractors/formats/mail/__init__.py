"""Internet mail and Outlook messages."""
