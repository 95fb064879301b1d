#!/bin/sh
# Installs those of the named programs that are missing or too old, with apt or Homebrew. It leaves no service running.
#
#   deploy/setup.sh postgres|pgbouncer|chromium|firefox|prometheus|curl|jq|psql|python|python3.11|node ...
#   deploy/setup.sh --which python|python3.11|node      also prints the program's path
#
# python is 3.10 or later, python3.11 is 3.11 or later, and node is 18 or later. Each may be anywhere on the PATH.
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

# first_usable CHECK NAME... prints the first program on the PATH that has one of the names and passes the check.
first_usable() (
	check=$1
	shift
	IFS=:
	for dir in $PATH; do
		for program; do
			if [ -x "$dir/$program" ] && $check "$dir/$program" >/dev/null 2>&1; then
				echo "$dir/$program"
				exit
			fi
		done
	done
	exit 1
)

usable_python() { "$1" -c "import ensurepip, sys, venv; sys.exit(sys.version_info < (3, $minor))"; }
usable_node() { [ -x "${1%/*}/npm" ] && "$1" -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)'; }

locate() {
	case $1 in
	python) minor=10 ;;
	python3.11) minor=11 ;;
	node)
		first_usable usable_node node
		return
		;;
	*) return 1 ;;
	esac
	first_usable usable_python python3 python3.14 python3.13 python3.12 python3.11 python3.10
}

installed() {
	case $1 in
	postgres)
		on_path postgres || executable /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
			/opt/homebrew/opt/postgresql@*/bin/initdb /usr/local/opt/postgresql@*/bin/initdb \
			/home/linuxbrew/.linuxbrew/opt/postgresql@*/bin/initdb
		;;
	chromium)
		on_path chromedriver chromium.chromedriver || return 1
		on_path chromium chromium-browser google-chrome google-chrome-stable ||
			executable "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium
		;;
	firefox) on_path firefox-esr firefox || executable /Applications/Firefox.app/Contents/MacOS/firefox ;;
	pgbouncer) on_path pgbouncer || executable /usr/sbin/pgbouncer ;;
	prometheus | curl | jq | psql) on_path "$1" ;;
	python | python3.11 | node) locate "$1" >/dev/null ;;
	*)
		echo "setup: unknown program $1" >&2
		exit 2
		;;
	esac
}

package() {
	case $1:$2 in
	apt:postgres) echo postgresql ;;
	apt:psql) echo postgresql-client ;;
	apt:python*) echo python3-venv ;;
	apt:node) echo nodejs npm ;;
	apt:chromium) echo chromium chromium-driver ;;
	apt:firefox) if grep -qs '^ID=debian' /etc/os-release; then echo firefox-esr; else echo firefox; fi ;;
	brew:postgres) echo postgresql@17 ;;
	brew:psql) echo libpq ;;
	brew:python*) echo python ;;
	brew:chromium) echo google-chrome chromedriver ;;
	*) echo "$2" ;;
	esac
}

describe() {
	case $1 in
	postgres) echo "PostgreSQL 14 or later" ;;
	chromium) echo "Chromium or Chrome, with chromedriver" ;;
	python) echo "Python 3.10 or later, with venv" ;;
	python3.11) echo "Python 3.11 or later, with venv" ;;
	node) echo "Node.js 18 or later, with npm" ;;
	*) echo "$1" ;;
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
		postgresql | pgbouncer | prometheus) if on_path systemctl; then $sudo systemctl --quiet disable "$name"; fi ;;
		esac
	done
}

install_missing() {
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	if on_path apt-get && { [ -z "$sudo" ] || on_path sudo; }; then
		manager=apt
	elif on_path brew; then
		manager=brew
	else
		echo "setup: this script needs apt with root's rights, or Homebrew" >&2
		return
	fi
	echo "setup: installing $* for the whole system" >&2
	if [ $manager = apt ] && ! $sudo true; then
		on_path brew || return 0
		manager=brew
	fi
	packages=
	for name; do
		# Ubuntu 22.04's own Node.js is 12.
		if [ "$manager:$name" = apt:node ] && on_path snap && $sudo snap install node --classic >&2; then continue; fi
		packages="$packages $(package $manager "$name")"
	done
	[ -n "$packages" ] || return 0
	# shellcheck disable=SC2086 # one word a package
	case $manager in
	apt) with_apt $packages ;;
	brew) brew install $packages >&2 ;;
	esac
}

which=
if [ "${1-}" = --which ]; then
	which=$2
	shift
fi

missing=
for name; do
	installed "$name" || missing="$missing $name"
done
# shellcheck disable=SC2086 # one word a program
[ -z "$missing" ] || install_missing $missing

status=0
for name in $missing; do
	installed "$name" && continue
	echo "setup: please install $(describe "$name"), and put it on the PATH" >&2
	status=1
done
[ $status = 0 ] || exit $status
[ -z "$which" ] || locate "$which"
