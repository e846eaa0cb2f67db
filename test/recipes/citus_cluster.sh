# shellcheck shell=bash
# Makes the server a Citus coordinator. All nodes listen on 127.0.0.1 only, and report to no one.

free_port() {
	python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# start_cluster N_WORKERS leaves the workers' ports in worker_ports.
worker_ports=()
start_cluster() {
	local port worker
	PGPORT=$(free_port)
	export PGPORT
	preload citus "listen_addresses = '127.0.0.1'" "port = $PGPORT" 'shared_buffers = 256MB' \
		'citus.enable_statistics_collection = off' "citus.local_hostname = '127.0.0.1'" \
		"citus.node_conninfo = 'sslmode=disable'" 'citus.shard_count = 8'
	for worker in $(seq "$1"); do
		port=$(free_port)
		COPY_OPTIONS="-p $port" start_copy "worker$worker"
		sql -h 127.0.0.1 -p "$port" -c 'CREATE EXTENSION citus'
		worker_ports+=("$port")
	done
	sql -o /dev/null -c 'CREATE EXTENSION citus' -c "SELECT citus_set_coordinator_host('127.0.0.1', $PGPORT)"
	for port in "${worker_ports[@]}"; do
		sql -o /dev/null -c "SELECT citus_add_node('127.0.0.1', $port)"
	done
}
