"""From a SymPy expression to NumPy source.

`translating` builds a graph of `nodes` with the constructors of `algebra`, `indexing` and
`stable`; `stacking` turns sums over examples into matrix products; `ordering` chooses solves and
the order of products for given sizes; `source` prints the result; `binding` checks the data.
"""
