from rpcore.cli import console

console()
