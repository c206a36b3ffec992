#!/bin/sh
# What `npm install -g` puts on the PATH. It compiles the executable on first use, offline, and
# from then on becomes it. Install scripts are no place for that: npm may skip them, and they fail
# for a git URL. A Node launcher would cost several times skein's whole start.
self=$(readlink -f "$0")
root=${self%/build/*}
executable=$root/dist/skein
if [ ! -w "$root" ]; then executable=${XDG_CACHE_HOME:-$HOME/.cache}/skein$root/skein; fi

if [ ! -x "$executable" ] || [ "$root/package.json" -nt "$executable" ]; then
  echo "Compiling skein, once…" >&2
  # The platform's own package holds Bun, whether or not its install script ran.
  for bun in "$root"/node_modules/@oven/bun-*/bin/bun "$root"/../@oven/bun-*/bin/bun "$root"/node_modules/.bin/bun; do
    if "$bun" --version >/dev/null 2>&1; then break; fi
  done
  # Renamed into place, so that a second start never runs half a file.
  (cd "$root" && "$bun" build/compile.ts "$executable.$$" >/dev/null </dev/null) || exit 1
  mv "$executable.$$" "$executable"
fi
exec "$executable" "$@"
