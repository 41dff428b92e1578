# shellcheck shell=sh
# Shared by the trials of deployments.

# await WHAT COMMAND...: tries the command for two minutes.
await() {
    what=$1
    shift
    for _ in $(seq 1200); do
        if "$@" > /dev/null 2>&1; then
            echo "ok: $what"
            return
        fi
        sleep 0.1
    done
    echo "FAILED: $what" >&2
    return 1
}

# answers PATH FILTER: whether the daemon's answer passes a filter of jq's.
answers() {
    curl --silent --fail --noproxy '*' "$THRONG_URL$1" | jq --exit-status "$2"
}
