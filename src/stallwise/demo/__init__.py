"""A synthetic marketplace of handmade goods, of any size, with planted truth for tests to recover."""
