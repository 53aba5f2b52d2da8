"""Word graphs as arrays, and the Weisfeiler-Lehman test."""
