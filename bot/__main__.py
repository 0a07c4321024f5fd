"""The entry point. Most of a terminal command's time is start-up and exit, so those are kept short here."""

import gc

# Imports and index pages make many objects and hardly any cycles. Python's default is to look after 700.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from bot import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # or Python would take every module apart, just before the system frees it all


if __name__ == "__main__":
    main()
