"""The entry point. Most of a terminal command's time is start-up, so that is kept short here."""

import gc


def main() -> None:
    gc.disable()  # imports make many objects and no garbage
    from bot import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
