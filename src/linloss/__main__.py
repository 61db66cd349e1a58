"""`python -m linloss`."""

from linloss._cli import main

if __name__ == "__main__":
    raise SystemExit(main())
