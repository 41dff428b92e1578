# shellcheck shell=sh
# Shared by these scripts. THRONG_URL names the daemon, and THRONG_TOKEN is sent if it is set.

# api PATH [CURL OPTION...]: prints the answer; or prints the problem to standard error, and fails.
api() {
    url=${THRONG_URL:-http://127.0.0.1:8080}
    path=$1
    shift
    answer=$(mktemp)
    # On a descriptor, the token stays out of the list of processes.
    status=$(curl --silent --show-error --noproxy "localhost,127.0.0.0/8,127.0.0.1,::1${no_proxy:+,$no_proxy}" --output "$answer" --write-out '%{http_code}' \
        --header @/dev/fd/3 "$@" "${url%/}$path" 3<< END
${THRONG_TOKEN:+Authorization: Bearer $THRONG_TOKEN}
END
    ) || status=000
    case $status in
    2*) cat "$answer" ;;
    *) jq -r '.errors[] | "\(.pointer // "error"): \(.detail)"' "$answer" >&2 ;;
    esac
    rm -f "$answer"
    [ "${status#2}" != "$status" ]
}

# usage TEXT
usage() {
    echo "usage: $(basename "$0") $1" >&2
    exit 2
}

# The text as one segment of a path.
escaped() {
    jq -rn --arg text "$1" '$text | @uri'
}
