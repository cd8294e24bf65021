"""From a file or a DataFrame to a grid of cells, before anything is known of their meaning."""
