/*
 * scan_checks.c
 *	  Refuses a table with too many sensors, labels or repeated times, read whole or in parts.
 */
#include "postgres.h"

#include "base/error.h"
#include "dataset/row_store.h"
#include "pg/readings/parts.h"

/* Fewer repeated times than this may be chance, whatever their share. */
#define FEW_TIMES 10

void
scan_check_sensors(const ReadingScan *scan, int32 count)
{
	if (count > MAX_SENSORS)
		raise_error(ERROR_LIMIT, "Check the argument sensor, or choose some with channels =>.",
		            "%s has more than %d sensors", scan->relation->short_name, MAX_SENSORS);
}

void
scan_check_labels(const ReadingScan *scan, const Dictionary *labels)
{
	if (labels->count > MAX_LABELS)
		row_store_check_labels(
		    &(RowStore){*labels, .n_rows = (int32) Min(scan->counts.rows, PG_INT32_MAX)});
}

void
scan_refuse_repeats(const SourceRelation *relation, const RepeatCounts *repeats,
                    const char *first_conflict)
{
	if (repeats->conflicting_times >= FEW_TIMES &&
	    4 * repeats->conflicting_times > 3 * repeats->times)
		raise_error(
		    ERROR_DATA,
		    "Either group_by lacks a column that tells devices or recordings apart, or the "
		    "clock is too coarse for the readings: then order by a finer time or a counter.",
		    "%.0f%% of the times in %s have several rows that differ, as has %s",
		    100.0 * (double) repeats->conflicting_times / (double) repeats->times,
		    relation->short_name, first_conflict);
}

void
scan_check_repeats(const ReadingScan *scan, const RepeatCounts *repeats)
{
	const AxisKind kind = scan->table.layout.axis_kind;
	Writer *note = scan->relation->part_repeats;
	const char *first_conflict =
	    repeats->conflicting_times == 0
	        ? ""
	        : key_and_place_text(scan->table.keys[repeats->key], kind,
	                             place_of_position(kind, repeats->position));

	if (note == NULL)
	{
		scan_refuse_repeats(scan->relation, repeats, first_conflict);
		return;
	}
	write_tally(note, repeats->times);
	write_tally(note, repeats->conflicting_times);
	write_text(note, first_conflict);
}
