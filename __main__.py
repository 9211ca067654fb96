"""The command's entry point. It is apart from `cli`, so that Ctrl-C is quiet during the imports too."""

import sys


def main() -> None:
    try:
        from .cli import main as run

        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
