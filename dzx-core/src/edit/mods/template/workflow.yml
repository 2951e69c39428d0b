# Set the repository variable DZX_REPOSITORY to the address of dzx's git repository.
#
# The game is not in this repository, so GitHub's machines can only test the text by itself. To check
# and build the whole mod, set DZX_RUNNER to a runner of your own, and DZX_GAME to the game's path there.
name: Mod
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ${{ github.event_name == 'push' && vars.DZX_RUNNER || 'ubuntu-latest' }}
    env:
      DZX_REPOSITORY: ${{ vars.DZX_REPOSITORY }}
      DZX_GAME: ${{ github.event_name == 'push' && vars.DZX_GAME || '' }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - run: cargo install --locked --git "${DZX_REPOSITORY:?set this repository variable}" dzx-cli
      - if: hashFiles('files/**/*.ron') != ''
        run: dzx verify files --include all
      - if: env.DZX_GAME != ''
        run: dzx check . --format github && dzx build
