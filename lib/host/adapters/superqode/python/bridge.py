"""Runs one SuperQode plugin's Python for the host. Its folder, which holds `superqode`, is on the import path."""

from superqode._bridge.serve import serve

serve()
