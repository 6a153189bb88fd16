"""2013: how often and how fast the search succeeds. Table III and Figure 3."""
