/*
 * search.c
 *	  Distances, embeddings, matches, matrix profiles, motifs and discords in SQL.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/notice.h"
#include "pg/common/number_array.h"
#include "pg/functions/grid_columns.h"
#include "pg/type/series_datum.h"
#include "search/alignment.h"
#include "search/dtw.h"
#include "search/embedding.h"
#include "search/mining.h"
#include "search/search.h"
#include "search/subsequences.h"
#include "search/warped.h"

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
	double step; /* of its grid */
	bool znorm;
	Search *search; /* NULL if the rest is not valid */
} QueryCache;

/* The first two arguments of a search, each on its grid. */
typedef struct SearchArguments
{
	const struct varlena *packed[2];
	Series series[2];
	EvenGrid grids[2];
} SearchArguments;

static void
read_search_arguments(FunctionCallInfo fcinfo, SearchArguments *arguments)
{
	for (int i = 0; i < 2; i++)
	{
		arguments->packed[i] = (const struct varlena *) packed_from_datum(PG_GETARG_DATUM(i));
		arguments->series[i] = series_from_datum(PointerGetDatum(arguments->packed[i]));
	}
	align_grids(&arguments->series[0], &arguments->series[1], arguments->grids);
}

/* Prepares one of the two arguments as a query for the other.  A call site has one mode. */
static Search *
cached_search(FunctionCallInfo fcinfo, const SearchArguments *arguments, int which, bool znorm,
              FftMode mode)
{
	QueryCache *cache = call_site_cache(fcinfo, sizeof(QueryCache));
	const struct varlena *query = arguments->packed[which];
	const double step = arguments->grids[which].step;
	const int64_t series_length = arguments->grids[!which].series.length;

	if (cache->context == NULL)
		cache->context =
		    AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "mtsmine query", ALLOCSET_DEFAULT_SIZES);

	if (cache->search != NULL && cache->znorm == znorm && cache->step == step &&
	    VARSIZE(cache->query) == VARSIZE(query) &&
	    memcmp(cache->query, query, VARSIZE(query)) == 0 &&
	    search_suits(cache->search, series_length))
		return cache->search;

	cache->search = NULL;
	MemoryContextReset(cache->context);

	MemoryContext before = MemoryContextSwitchTo(cache->context);

	cache->query = mem_copy(query, VARSIZE(query), 1);
	cache->step = step;
	cache->znorm = znorm;

	const Series copy = series_from_datum(PointerGetDatum(cache->query));
	const Rhythm rhythm = rhythm_of(&copy, NO_HINTS);
	const EvenGrid grid = grid_at_step(&copy, &rhythm, step);

	cache->search = search_prepare(&grid, znorm, series_length, mode, FFT_CROSSOVER);
	MemoryContextSwitchTo(before);
	return cache->search;
}

/* The operator's function has no third argument. */
PG_FUNCTION_INFO_V1(mts_distance);
Datum
mts_distance(PG_FUNCTION_ARGS)
{
	const bool znorm = PG_NARGS() < 3 || PG_GETARG_BOOL(2);
	SearchArguments arguments = {0};

	read_search_arguments(fcinfo, &arguments);

	/* Between equals it is the second that is prepared, as in "column <-> constant". */
	const EvenGrid *grids = arguments.grids;
	const int shorter = grids[1].series.length <= grids[0].series.length;

	/* Readings that are enough may still fill too few steps of the other's grid. */
	if (grids[shorter].series.length < MIN_SUBSEQUENCE &&
	    arguments.series[shorter].length >= MIN_SUBSEQUENCE)
		PG_RETURN_NULL();
	check_subsequence_length(grids[shorter].series.length, "the shorter series",
	                         &grids[!shorter].series, "the other");

	const double distance = search_nearest(
	    cached_search(fcinfo, &arguments, shorter, znorm, FFT_REPRODUCIBLE), &grids[!shorter]);

	if (isnan(distance))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(distance);
}

/* Reads the arguments query and series, and prepares the first. */
static Search *
start_search(FunctionCallInfo fcinfo, SearchArguments *arguments, bool znorm, FftMode mode)
{
	read_search_arguments(fcinfo, arguments);
	check_subsequence_length(arguments->grids[0].series.length, "the query",
	                         &arguments->grids[1].series, "the series");

	Search *search = cached_search(fcinfo, arguments, 0, znorm, mode);

	search_require_whole_query(search);
	return search;
}

PG_FUNCTION_INFO_V1(mts_distance_profile);
Datum
mts_distance_profile(PG_FUNCTION_ARGS)
{
	SearchArguments arguments = {0};
	Search *search = start_search(fcinfo, &arguments, PG_GETARG_BOOL(2), FFT_REPRODUCIBLE);
	const EvenGrid *grid = &arguments.grids[1];
	const int64_t n_windows = grid->series.length - arguments.grids[0].series.length + 1;
	const int count = (int) grid_steps_before(grid, n_windows);
	ArrayType *array = number_array_create(FLOAT8OID, 1, &count);
	double *elements = (double *) ARR_DATA_PTR(array);
	double *distances = grid->steps_before == NULL ? elements : NEW_ARRAY(n_windows, double);
	const bool any_missing = search_profile(search, grid, distances);

	if (distances != elements)
		grid_spread_to_steps(grid, distances, n_windows, elements);
	if (any_missing)
		number_array_drop_nans(array);
	PG_RETURN_ARRAYTYPE_P(array);
}

static void
notice_left_out(const Picks *picks)
{
	static TimestampTz last_notice;
	const char *hint = "Use a shorter length, or fill in missing values with mts_resample().";

	if (!is_much_of_input(picks->n_windows - picks->n_compared, picks->n_windows) ||
	    !is_first_in_statement(&last_notice))
		return;
	if (picks->n_compared == 0 && picks->n_shapeless == 0)
		ereport(NOTICE, errmsg("no window of %lld steps has a distance", (long long) picks->length),
		        errdetail("A window needs all its values, no gap, and another such window to be "
		                  "compared with."),
		        errhint("%s", hint));
	else
		ereport(NOTICE,
		        errmsg("%lld of %lld windows of %lld steps were left out",
		               (long long) (picks->n_windows - picks->n_compared),
		               (long long) picks->n_windows, (long long) picks->length),
		        picks->n_shapeless == 0
		            ? errdetail("They have a gap or a missing value.")
		            : errdetail("%lld of them reach into a flat stretch or are mostly filled in. "
		                        "Any others have a gap or a missing value.",
		                        (long long) picks->n_shapeless),
		        picks->n_shapeless == 0 ? errhint("%s", hint) : 0);
}

/* Returns picked windows of a series' grid, at the series' own steps. */
static Datum
return_picks(FunctionCallInfo fcinfo, const Series *series, const EvenGrid *grid, Picks picks)
{
	start_result_rows(fcinfo);
	notice_left_out(&picks);
	for (int64_t i = 0; i < picks.count; i++)
	{
		const Pick *pick = &picks.items[i];
		Datum values[PICK_COLUMNS];
		bool nulls[PICK_COLUMNS] = {0};

		values[PICK_RANK] = Int32GetDatum((int32) i + 1);
		grid_span_columns(series, grid, pick->window, pick->window + pick->length - 1,
		                  &values[PICK_SPAN], &nulls[PICK_SPAN]);
		values[PICK_DISTANCE] = Float8GetDatum(pick->distance);
		if (pick->neighbour >= 0)
		{
			const int64_t neighbour =
			    grid_source_steps(grid, pick->neighbour, pick->neighbour + picks.length - 1).first;

			values[PICK_NEIGHBOUR] = Int64GetDatum(neighbour + 1);
			place_columns(series, neighbour, &values[PICK_NEIGHBOUR_PLACE],
			              &nulls[PICK_NEIGHBOUR_PLACE]);
		}
		put_result_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}

/* The arguments are query, series, k, znorm and warp. */
PG_FUNCTION_INFO_V1(mts_matches);
Datum
mts_matches(PG_FUNCTION_ARGS)
{
	const int64_t k = count_argument(fcinfo, 2);
	const bool znorm = PG_GETARG_BOOL(3);
	const double warp = PG_GETARG_FLOAT8(4);
	SearchArguments arguments = {0};

	dtw_check_warp(warp);

	Search *search = start_search(fcinfo, &arguments, znorm, FFT_FAST);
	const Series *query = &arguments.grids[0].series;
	const EvenGrid *grid = &arguments.grids[1];

	return return_picks(fcinfo, &arguments.series[1], grid,
	                    warp > 0 ? find_warped_matches(search, query, grid, k, warp, znorm)
	                             : find_matches(search, grid, query->length, k));
}

/* The arguments are a, b, warp and znorm. */
PG_FUNCTION_INFO_V1(mts_dtw);
Datum
mts_dtw(PG_FUNCTION_ARGS)
{
	const double warp = PG_GETARG_FLOAT8(2);
	SearchArguments arguments = {0};
	const EvenGrid *grids = arguments.grids;

	dtw_check_warp(warp);
	read_search_arguments(fcinfo, &arguments);

	const double distance =
	    dtw_distance(&grids[0].series, &grids[1].series, warp, PG_GETARG_BOOL(3));

	if (isnan(distance) || grids[0].n_gaps > 0 || grids[1].n_gaps > 0)
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(distance);
}

PG_FUNCTION_INFO_V1(mts_embed);
Datum
mts_embed(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const int dims = PG_GETARG_INT32(1);

	embedding_check_dims(dims, series.channels.count);

	const EvenGrid grid = grid_of(&series);
	ArrayType *array = number_array_create(FLOAT4OID, 1, &dims);

	if (grid.n_gaps > 0 || !embed_series(&grid.series, dims, (float *) ARR_DATA_PTR(array)))
		PG_RETURN_NULL();
	PG_RETURN_ARRAYTYPE_P(array);
}

/* The arguments are a, length, b and znorm, of which b may be NULL. */
PG_FUNCTION_INFO_V1(mts_matrix_profile);
Datum
mts_matrix_profile(PG_FUNCTION_ARGS)
{
	start_result_rows(fcinfo);
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(3))
		return (Datum) 0;

	const bool self = PG_ARGISNULL(2);
	const Series a = PG_GETARG_SERIES(0);
	EvenGrid grids[2];

	if (self)
		grids[0] = grids[1] = grid_of(&a);
	else
	{
		const Series b = PG_GETARG_SERIES(2);

		align_grids(&a, &b, grids);
	}

	const int64_t length = grid_length_argument(fcinfo, 1, &grids[0], "length");
	const MatrixProfile profile =
	    matrix_profile(&grids[0], self ? NULL : &grids[1], length, PG_GETARG_BOOL(3));

	for (int64_t step = 0; step < grid_steps_before(&grids[0], profile.count); step++)
	{
		const int64_t window = grid_step_of(&grids[0], step);
		const int64_t neighbour = profile.neighbours[window];
		Datum values[PROFILE_COLUMNS];
		bool nulls[PROFILE_COLUMNS] = {0};

		values[PROFILE_STEP] = Int64GetDatum(step + 1);
		place_columns(&a, step, &values[PROFILE_PLACE], &nulls[PROFILE_PLACE]);
		values[PROFILE_DISTANCE] = Float8GetDatum(profile.distances[window]);
		values[PROFILE_NEIGHBOUR] = Int64GetDatum(
		    neighbour < 0
		        ? 0
		        : grid_source_steps(&grids[1], neighbour, neighbour + length - 1).first + 1);
		nulls[PROFILE_DISTANCE] = nulls[PROFILE_NEIGHBOUR] = neighbour < 0;
		put_result_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}

typedef Picks (*FindPicks)(const EvenGrid *grid, int64_t length, int64_t k, bool znorm);

/* The arguments are series, length, k and znorm. */
static Datum
pick_from_self_join(FunctionCallInfo fcinfo, FindPicks find)
{
	const Series series = PG_GETARG_SERIES(0);
	const EvenGrid grid = grid_of(&series);
	const int64_t length = grid_length_argument(fcinfo, 1, &grid, "length");
	const int64_t k = count_argument(fcinfo, 2);

	return return_picks(fcinfo, &series, &grid, find(&grid, length, k, PG_GETARG_BOOL(3)));
}

PG_FUNCTION_INFO_V1(mts_motifs);
Datum
mts_motifs(PG_FUNCTION_ARGS)
{
	return pick_from_self_join(fcinfo, find_motifs);
}

PG_FUNCTION_INFO_V1(mts_discords);
Datum
mts_discords(PG_FUNCTION_ARGS)
{
	return pick_from_self_join(fcinfo, find_discords);
}
