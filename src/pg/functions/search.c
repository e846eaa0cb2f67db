/*
 * search.c
 *	  Distances, matches, matrix profiles, motifs and discords in SQL.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/number_array.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"
#include "search/join.h"
#include "search/picker.h"
#include "search/search.h"
#include "search/subsequences.h"

/* The columns of a match; motifs and discords have them all. */
enum
{
	PICK_RANK,
	PICK_SPAN,
	PICK_DISTANCE = PICK_SPAN + SPAN_COLUMNS,
	PICK_NEIGHBOUR,
	PICK_NEIGHBOUR_PLACE,
	PICK_COLUMNS = PICK_NEIGHBOUR_PLACE + 2
};

enum
{
	PROFILE_STEP,
	PROFILE_PLACE,
	PROFILE_DISTANCE = PROFILE_PLACE + 2,
	PROFILE_NEIGHBOUR,
	PROFILE_COLUMNS
};

/* The last query of a call site.  It is known by its bytes, as even a parameter can change. */
typedef struct QueryCache
{
	MemoryContext context;
	struct varlena *query;
	bool znorm;
	Search *search; /* NULL if the rest is not valid */
} QueryCache;

static Search *
cached_search(FunctionCallInfo fcinfo, const struct varlena *query, bool znorm,
              int64_t series_length)
{
	QueryCache *cache = call_site_cache(fcinfo, sizeof(QueryCache));

	if (cache->context == NULL)
		cache->context =
		    AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "mtsmine query", ALLOCSET_DEFAULT_SIZES);

	if (cache->search != NULL && cache->znorm == znorm && VARSIZE(cache->query) == VARSIZE(query) &&
	    memcmp(cache->query, query, VARSIZE(query)) == 0 &&
	    search_suits(cache->search, series_length))
		return cache->search;

	cache->search = NULL;
	MemoryContextReset(cache->context);

	MemoryContext before = MemoryContextSwitchTo(cache->context);

	cache->query = mem_copy(query, VARSIZE(query), 1);
	cache->znorm = znorm;

	const Series copy = series_from_datum(PointerGetDatum(cache->query));

	cache->search = search_prepare(&copy, znorm, series_length, FFT_CROSSOVER);
	MemoryContextSwitchTo(before);
	return cache->search;
}

static int64_t
length_of(const struct varlena *packed)
{
	return ((const PackedHeader *) packed)->length;
}

/* The operator's function has no third argument. */
PG_FUNCTION_INFO_V1(mts_distance);
Datum
mts_distance(PG_FUNCTION_ARGS)
{
	struct varlena *packed[2] = {PG_GETARG_VARLENA_P(0), PG_GETARG_VARLENA_P(1)};
	const bool znorm = PG_NARGS() < 3 || PG_GETARG_BOOL(2);

	/* Between equals it is the second that is prepared, as in "column <-> constant". */
	const int shorter = length_of(packed[1]) <= length_of(packed[0]);
	const Series longer = series_from_datum(PointerGetDatum(packed[!shorter]));

	check_subsequence_length(length_of(packed[shorter]), "the shorter series", &longer,
	                         "the other");

	const double distance =
	    search_nearest(cached_search(fcinfo, packed[shorter], znorm, longer.length), &longer);

	if (isnan(distance))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(distance);
}

/* Prepares the first argument as a query for the series, and gives its length. */
static Search *
query_argument(FunctionCallInfo fcinfo, const Series *series, bool znorm, int64_t *length)
{
	const struct varlena *query = PG_GETARG_VARLENA_P(0);

	*length = length_of(query);
	check_subsequence_length(*length, "the query", series, "the series");

	Search *search = cached_search(fcinfo, query, znorm, series->length);

	search_require_whole_query(search);
	return search;
}

PG_FUNCTION_INFO_V1(mts_distance_profile);
Datum
mts_distance_profile(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	int64_t length;
	Search *search = query_argument(fcinfo, &series, PG_GETARG_BOOL(2), &length);
	const int count = (int) (series.length - length + 1);
	ArrayType *array = number_array_create(FLOAT8OID, 1, &count);

	if (search_profile(search, &series, (double *) ARR_DATA_PTR(array)))
		number_array_drop_nans(array);
	PG_RETURN_ARRAYTYPE_P(array);
}

static int64_t
count_argument(FunctionCallInfo fcinfo, int argument)
{
	const int64_t k = PG_GETARG_INT64(argument);

	if (k < 0)
		raise_error(ERROR_PARAMETER, "k is the most rows to return.",
		            "k cannot be negative, but is %lld", (long long) k);
	return k;
}

/* Returns the k best windows.  If the least come first, their neighbours count as picked too. */
static void
put_picks(FunctionCallInfo fcinfo, const Series *series, const MatrixProfile *profile,
          int64_t length, int64_t k, bool greatest)
{
	Picker picker = picker_start(profile->distances, profile->count, length, greatest);
	int64_t window;

	if (picker_best(&picker) < 0)
		ereport(NOTICE, errmsg("no window of %lld steps has a distance", (long long) length),
		        errdetail("A window needs all its values, no gap, and another such window to be "
		                  "compared with."),
		        errhint("Use a shorter length, or fill in missing values with mts_resample()."));
	for (int64_t rank = 1; rank <= k && (window = picker_best(&picker)) >= 0; rank++)
	{
		Datum values[PICK_COLUMNS];
		bool nulls[PICK_COLUMNS] = {0};

		values[PICK_RANK] = Int32GetDatum((int32) rank);
		span_columns(series, window, window + length - 1, &values[PICK_SPAN], &nulls[PICK_SPAN]);
		values[PICK_DISTANCE] = Float8GetDatum(profile->distances[window]);
		picker_exclude(&picker, window);
		if (profile->neighbours != NULL)
		{
			const int64_t neighbour = profile->neighbours[window];

			values[PICK_NEIGHBOUR] = Int64GetDatum(neighbour + 1);
			place_columns(series, neighbour, &values[PICK_NEIGHBOUR_PLACE],
			              &nulls[PICK_NEIGHBOUR_PLACE]);
			if (!greatest)
				picker_exclude(&picker, neighbour);
		}
		put_result_row(fcinfo, values, nulls);
	}
}

/* The arguments are query, series, k and znorm. */
PG_FUNCTION_INFO_V1(mts_matches);
Datum
mts_matches(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const int64_t k = count_argument(fcinfo, 2);
	int64_t length;
	Search *search = query_argument(fcinfo, &series, PG_GETARG_BOOL(3), &length);
	MatrixProfile profile = {.count = series.length - length + 1};

	start_result_rows(fcinfo);
	profile.distances = NEW_ARRAY(profile.count, double);
	search_profile(search, &series, profile.distances);
	put_picks(fcinfo, &series, &profile, length, k, false);
	return (Datum) 0;
}

/* The arguments are a, length, b and znorm, of which b may be NULL. */
PG_FUNCTION_INFO_V1(mts_matrix_profile);
Datum
mts_matrix_profile(PG_FUNCTION_ARGS)
{
	start_result_rows(fcinfo);
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(3))
		return (Datum) 0;

	const Series a = PG_GETARG_SERIES(0);
	const Series b = PG_ARGISNULL(2) ? a : PG_GETARG_SERIES(2);
	const MatrixProfile profile =
	    matrix_profile(&a, PG_ARGISNULL(2) ? NULL : &b,
	                   length_argument_steps(fcinfo, 1, &a, "length"), PG_GETARG_BOOL(3));

	for (int64_t i = 0; i < profile.count; i++)
	{
		Datum values[PROFILE_COLUMNS];
		bool nulls[PROFILE_COLUMNS] = {0};

		values[PROFILE_STEP] = Int64GetDatum(i + 1);
		place_columns(&a, i, &values[PROFILE_PLACE], &nulls[PROFILE_PLACE]);
		values[PROFILE_DISTANCE] = Float8GetDatum(profile.distances[i]);
		values[PROFILE_NEIGHBOUR] = Int64GetDatum(profile.neighbours[i] + 1);
		nulls[PROFILE_DISTANCE] = nulls[PROFILE_NEIGHBOUR] = profile.neighbours[i] < 0;
		put_result_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}

/* The arguments are series, length, k and znorm. */
static Datum
pick_from_self_join(FunctionCallInfo fcinfo, bool greatest)
{
	const Series series = PG_GETARG_SERIES(0);
	const int64_t length = length_argument_steps(fcinfo, 1, &series, "length");
	const int64_t k = count_argument(fcinfo, 2);
	const MatrixProfile profile = matrix_profile(&series, NULL, length, PG_GETARG_BOOL(3));

	start_result_rows(fcinfo);
	put_picks(fcinfo, &series, &profile, length, k, greatest);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(mts_motifs);
Datum
mts_motifs(PG_FUNCTION_ARGS)
{
	return pick_from_self_join(fcinfo, false);
}

PG_FUNCTION_INFO_V1(mts_discords);
Datum
mts_discords(PG_FUNCTION_ARGS)
{
	return pick_from_self_join(fcinfo, true);
}
