"""Small models that read a pair of texts and score it: the reranker, the finder and the checker."""
