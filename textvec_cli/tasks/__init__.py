"""What each command does, as a function from options to a report. Nothing here prints."""
