#!/bin/sh
# Installs those of the named programs that are missing, with apt or Homebrew, and leaves no service running.
#
#   deploy/setup.sh [--optional] postgres|chromium|prometheus|python|node ...
#
# With --optional it asks for no password and does not fail.
set -eu

on_path() {
	for program; do
		command -v "$program" >/dev/null && return
	done
	return 1
}

executable() {
	for file; do
		[ -x "$file" ] && return
	done
	return 1
}

installed() {
	case $1 in
	postgres)
		on_path postgres || executable /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
			/opt/homebrew/opt/postgresql@*/bin/initdb /usr/local/opt/postgresql@*/bin/initdb \
			/home/linuxbrew/.linuxbrew/opt/postgresql@*/bin/initdb
		;;
	chromium)
		on_path chromium chromium-browser google-chrome google-chrome-stable ||
			executable "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium
		;;
	prometheus) on_path prometheus ;;
	python) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
	node) on_path node && on_path npm ;;
	*)
		echo "setup: unknown program $1" >&2
		exit 2
		;;
	esac
}

package() {
	case $1:$2 in
	apt:postgres) echo postgresql ;;
	apt:python) echo python3-venv ;;
	apt:node) echo nodejs npm ;;
	brew:postgres) echo postgresql@17 ;;
	brew:chromium) echo google-chrome ;;
	*) echo "$2" ;;
	esac
}

# Debian starts a server on installing it, unless this policy forbids that, and again at each boot, unless it is disabled.
with_apt() {
	policy=/usr/sbin/policy-rc.d
	if [ ! -e $policy ]; then
		trap '$sudo rm -f $policy' EXIT
		trap 'exit 130' HUP INT TERM
		printf '#!/bin/sh\nexit 101\n' | $sudo tee $policy >/dev/null
		$sudo chmod 755 $policy
	fi
	$sudo apt-get update -qq || echo "setup: going on with the package lists at hand" >&2
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
	for name; do
		case $name in
		postgresql | prometheus) if on_path systemctl; then $sudo systemctl --quiet disable "$name"; fi ;;
		esac
	done
}

if [ "${1-}" = --optional ]; then
	shift
	SETUP_SUDO="sudo -n" "$0" "$@" || echo "setup: going on without it" >&2
	exit 0
fi

missing=
for name; do
	installed "$name" || missing="$missing $name"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=${SETUP_SUDO:-sudo}
if on_path apt-get && { [ -z "$sudo" ] || { on_path sudo && $sudo true; }; }; then
	manager=apt
elif on_path brew; then
	manager=brew
else
	echo "setup: please install:$missing (this script needs apt with root's rights, or Homebrew)" >&2
	exit 1
fi

echo "setup: installing$missing with $manager" >&2
packages=$(for name in $missing; do package $manager "$name"; done)
# shellcheck disable=SC2086 # one word a package
case $manager in
apt) with_apt $packages ;;
brew) brew install $packages ;;
esac
