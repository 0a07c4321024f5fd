"""Labels by command and by path, and the ciflow tags that follow from them."""
