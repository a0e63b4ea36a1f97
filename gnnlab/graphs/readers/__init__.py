"""File readers. Each turns files into a `Parsed`; `assemble` makes the Graph from that."""
