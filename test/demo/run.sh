#!/usr/bin/env bash
# Runs the demo on the current server, whose database it empties first.
#
#   run.sh ''          generates the sensor table of a fleet
#   run.sh dir/Libras  reads dir/Libras_TRAIN.ts and dir/Libras_TEST.ts, which may be gzipped
set -euo pipefail

method=auto
demo=$(dirname "$0")
data=${1:-}

# Prints the path of the TRAIN or the TEST file.
split_file() {
	local file
	for file in "${data}_$1.ts" "${data}_$1.ts.gz"; do
		if [ -f "$file" ] && [ -r "$file" ]; then
			printf '%s\n' "$file"
			return
		fi
	done
	echo "Cannot read ${data}_$1.ts or ${data}_$1.ts.gz." >&2
	echo "DATA is the path of a pair of files, without _TRAIN.ts or _TEST.ts: DATA=dir/Libras" >&2
	return 1
}

run() {
	psql -Xq -v ON_ERROR_STOP=1 -P pager=off -P footer=off "$@"
}

if [ -z "$data" ]; then
	source=(-f "$demo/fleet.sql")
	tables='readings, examples, training, held_out, models and stem'
else
	train_file=$(split_file TRAIN)
	test_file=$(split_file TEST)
	source=(-v "train_file=$train_file" -v "test_file=$test_file" -f "$demo/files.sql")
	tables='training, held_out, models and stem'
fi

run -c 'SET client_min_messages = warning; DROP SCHEMA public CASCADE; CREATE SCHEMA public'
run --echo-all -v "method=$method" -c 'CREATE EXTENSION mtsmine;' "${source[@]}" -f "$demo/learn.sql"
simd=$(run -At -f "$demo/simd_level.sql")

cat <<END
That was the method "$method", on the $simd kernels.

"make psql" opens a prompt on this database, until the next "make demo" empties it.
Its tables are $tables. Some things to try:

  SELECT label, mts_predict_proba(model, series) FROM models, held_out LIMIT 5;
  SELECT jsonb_pretty(mts_describe(model)) FROM models;
  SELECT description, label, weight FROM stem, mts_features(model) ORDER BY weight DESC LIMIT 10;
  SELECT option, default_value, description FROM mts_options('stem');
  SELECT mts_svg(series, model) FROM models, incoming \\g (format=unaligned tuples_only) why.svg
END
