# The checks behind docs/reliability.md. Each target prints its figure, and fails on a fault.

.PHONY: reliability cancel cancel-brief limits scarcity soak valgrind

PROBE = build/reliability/probe.so
RELIABILITY = python3 -B test/reliability

$(PROBE): test/reliability/probe.c build/linked-for-$(SERVER_ID)
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) -O2 -D_GNU_SOURCE -isystem $(includedir_server) -fPIC -shared $< -lm -o $@

reliability cancel cancel-brief limits scarcity soak valgrind: all $(PROBE)

# The quick forms, for "make test". They judge no times.
reliability:
	$(SERVER) sh -ec '$(RELIABILITY)/limits.py --cheap; $(RELIABILITY)/scarcity.py --caps 8; \
		$(RELIABILITY)/cancel.py --untimed --scale 0.001 --seconds 0.1 --cancels 1 \
			uneven_series forms joins aggregates usual_rows'

# For what CANCEL may hold, see "cancel.py --help".
cancel:
	$(SERVER) $(RELIABILITY)/cancel.py $(CANCEL)

# The start of each call on signals, without labels, or on a table of readings.
BRIEF_CALLS = resample|inspect|stats|spectrum|filter|envelope|stack|smooth|diff|scale|magnitude
BRIEF_CALLS := $(BRIEF_CALLS)|concat|mean|spans|warp|dtw|embed|ranking|pivot|readings|/[*]
cancel-brief:
	$(SERVER) $(RELIABILITY)/cancel.py --seconds 0.3 --cancels 1 --matching '$(BRIEF_CALLS)' \
		long_series uneven_series ragged_series square_series wide_series aggregates anomalies \
		segments clusters readings many_keys many_sensors many_columns long_windows parts

limits scarcity:
	$(SERVER) $(RELIABILITY)/$@.py

SOAK_SECONDS ?= 300
soak:
	$(SERVER) $(RELIABILITY)/soak.py $(SOAK_SECONDS)

# TAP and EXAMPLES choose among the tests, and either may be empty.
VALGRIND = $(SERVER) test/reliability/valgrind.sh
valgrind:
	$(if $(TAP),$(VALGRIND) test/tap/run.sh $(TAP))
	$(if $(EXAMPLES),$(VALGRIND) test/regress.sh $(top_builddir)/src/test/regress/pg_regress $(EXAMPLES))
