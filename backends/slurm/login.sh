# shellcheck shell=bash disable=SC2016,SC1090
# Slurm has given the job none of the account's variables and functions, so a login shell is asked
# for them, as under --export=NONE. Unlike that, this also serves accounts that may not log in.

# Writes them to a file, for bash to source. A start-up file that exits or hangs leaves it empty.
cebatch_save_login() (
	export CEBATCH_LOGIN_FILE=$1
	export CEBATCH_LOGIN='{ export -f module ml _module_raw; export -p; export -pf; } >|"$CEBATCH_LOGIN_FILE" 2>/dev/null'
	case $SHELL in # csh takes -l only by itself
	*csh | *ksh | *zsh) set -- -c 'exec -a "-${0##*/}" "$0" -c "$1"' "$SHELL" '/bin/bash -c "$CEBATCH_LOGIN"' ;;
	*) set -- -l -c "$CEBATCH_LOGIN" ;;
	esac
	[ ! -r /etc/environment ] || while IFS='=' read -r name value; do
		value=${value#[\"\']}
		[ -n "$value" ] || continue
		export "$name=${value%[\"\']}"
	done </etc/environment 2>/dev/null
	cd 2>/dev/null || cd /
	timeout -s KILL 120 /bin/bash "$@" </dev/null
)

# Releases before 23.02 do not know NIL, and have logged in already if they could.
if [ -n "${BASH_VERSION:-}" ] && ! /usr/bin/printenv PATH >/dev/null; then
	PATH=/usr/local/bin:/usr/bin:/bin
	cebatch_account=$(getent passwd "$UID")
	export USER=${SLURM_JOB_USER:-} LOGNAME=${SLURM_JOB_USER:-} SHELL=${cebatch_account##*:}
	cebatch_account=${cebatch_account%:*}
	export HOME=${cebatch_account##*:}
	cebatch_own_variables=$(unset HOME SHELL && export -p)
	export PATH
	if cebatch_login_file=$(mktemp 2>/dev/null || mktemp -p /tmp); then
		cebatch_save_login "$cebatch_login_file"
		. "$cebatch_login_file" 2>/dev/null
		eval "$cebatch_own_variables"
		command -p rm -f "$cebatch_login_file"
		unset CEBATCH_LOGIN CEBATCH_LOGIN_FILE
	fi
fi
