"""The other contenders, each in its best forms. They import their library only when run."""
