"""`stallwise report`: the published marts as one HTML file. It fits nothing."""
