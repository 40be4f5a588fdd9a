"""The card table protocol: the channels that any card game shares, to which each adds its own plays."""
