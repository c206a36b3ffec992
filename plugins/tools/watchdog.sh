# Each line from skein lists the process sessions that it has running. The kernel closes the pipe
# however skein ends, even by kill -9, and then they are all ended.
while read -r line; do leaders=$line; done
[ -n "$leaders" ] || exit 0

signal_all() {
  signal=$1
  for leader in $leaders; do kill -s "$signal" -- "-$leader"; done
  # Where there is a /proc, also the other process groups of those sessions.
  for stat in /proc/[0-9]*/stat; do
    read -r fields <"$stat" || continue
    set -- ${fields##*) }
    case " $leaders " in *" $4 "*) kill -s "$signal" -- "-$3" ;; esac
  done
}

signal_all TERM
sleep 1
signal_all KILL
