#!/usr/bin/env bash
# The page on applications, with the system's Python, for which its psycopg is packaged.
set -euo pipefail
/usr/bin/python3 "$(dirname "$0")/drivers.py"
