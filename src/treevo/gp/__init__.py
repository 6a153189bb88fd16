"""The tree GP of Karakatič, Heričko and Podgorelec (2017), with standard and lazy evaluation."""
