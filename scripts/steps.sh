# shellcheck shell=bash
# What the checks of an installed Perch share. Source it under scripts/desktop.

cd "${DESKTOP_ROOT:?run this under scripts/desktop}" || exit
started=()
trap 'kill "${started[@]}" 2>/dev/null || true' EXIT

fail() {
  picture failure
  echo "${0##*/}: $*" >&2
  exit 1
}

# await WHAT COMMAND...
await() {
  local what=$1 end=$((SECONDS + 90))
  shift
  until "$@"; do
    [ $SECONDS -lt $end ] || fail "gave up waiting for $what"
    sleep 0.2
  done
  echo "ok: $what"
}

# says WORDS COMMAND... Not through a pipe, which a service that the command starts would keep open.
says() {
  "${@:2}" >said 2>&1 || true
  grep -qF -- "$1" said
}

# Saves the screen, if PICTURES names a folder.
picture() {
  [ -z "${PICTURES:-}" ] || { sleep 1 && import -window root "$PICTURES/${DESKTOP_SHELL:-${0##*check-}}-$1.png"; }
}

# Makes these titles the feed's items.
publish() {
  local items=
  for title; do items+="<item><guid>$title</guid><title>$title</title></item>"; done
  echo "<rss version=\"2.0\"><channel><title>News</title>$items</channel></rss>" >site/feed.xml
  # The server's validator is this time, in whole seconds.
  touch -d "$((10 - $#)) minutes ago" site/feed.xml
}

# Serves the folder `site` on loopback, with a feed of one old item. Sets $site, and logs to site.log.
serve_site() {
  mkdir site
  publish "Old story"
  python3 -u -m http.server --bind 127.0.0.1 --directory site 0 >site.log 2>&1 &
  started+=($!)
  await "a feed on loopback" grep -qs ' port ' site.log
  # shellcheck disable=SC2034
  site=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\).*/\1/p' site.log)
}

titled() { [ "$(xdotool getactivewindow getwindowname 2>/dev/null)" = "$1" ]; }
has_window() { xdotool search --onlyvisible --name "$1" >/dev/null; }

in_tray() {
  gdbus call --session --dest org.kde.StatusNotifierWatcher --object-path /StatusNotifierWatcher \
    --method org.freedesktop.DBus.Properties.Get org.kde.StatusNotifierWatcher RegisteredStatusNotifierItems |
    grep -qF "['"
}
