"""Topics over the descriptions' sentences, and which sentences are a shop's policy rather than about the thing."""
