"""A stretch of a run as one web page. Python draws every step, and the page only shows them."""
