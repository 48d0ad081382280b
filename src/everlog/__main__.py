"""The entry point of the `everlog` command."""


def main() -> None:
    from everlog import cli

    cli.main()


if __name__ == "__main__":
    main()
