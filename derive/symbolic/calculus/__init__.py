"""Differentials, gradients, Hessians and their signs."""
