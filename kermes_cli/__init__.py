"""The `kermes` command, the toolkit folder and the compile service."""
