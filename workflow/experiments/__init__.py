"""One file for each question: the runs that it needs, and the function that does one."""
