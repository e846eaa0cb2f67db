/*
 * elastic_net.c
 *	  Follows the solution of the elastic net as its penalty mu falls (LARS-EN).
 *
 * At the minimum of b'Gb / 2 - c'b + mu |b|_1, the residual r = c - Gb is mu * sign(b) on the set
 * A of non-zero coefficients, and at most mu in size elsewhere.  So b is linear in mu, until a
 * residual reaches mu and joins A, or a coefficient reaches zero and leaves it.
 *
 * With G_AA = L L' and s the signs on A, lowering mu by 1 adds L'^-1 z to b_A, where z = L^-1 s,
 * and takes W z from r, where W = G_*A L'^-1.  The rows of W in A are L, and W and z only grow by
 * a column when A does, so a step costs one pass over W.
 */
#include "methods/stlfda/elastic_net.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/stlfda/tensor_kernels.h"

/* Paths seldom drop a coefficient; this only ends a cycle that rounding might start. */
#define MAX_STEPS_PER_NONZERO 8

struct ElasticNet
{
	const double *gram;
	int32_t size;
	int32_t n_nonzeros;
	int32_t n_active;
	int32_t *active;
	double *signs;        /* for every coefficient; 0 outside A */
	double *columns;      /* of W */
	double *solved_signs; /* z */
	double *slopes;       /* W z */
	double *direction;    /* L'^-1 z */
	double *residuals;
	double *multiples;
};

/* The next breakpoint of the piecewise linear path. */
typedef struct Breakpoint
{
	double distance; /* by which mu falls */
	int32_t index;   /* of the coefficient that joins or leaves; -1 where mu reaches 0 */
	double sign;     /* with which it joins; 0 if it leaves */
} Breakpoint;

ElasticNet *
elastic_net_create(const double *gram, int32_t size, int32_t n_nonzeros)
{
	ElasticNet *net = NEW(ElasticNet);

	*net = (ElasticNet){
	    .gram = gram,
	    .size = size,
	    .n_nonzeros = n_nonzeros,
	    .active = NEW_ARRAY(n_nonzeros, int32_t),
	    .signs = NEW_ARRAY(size, double),
	    .columns = NEW_ARRAY((size_t) n_nonzeros * size, double),
	    .solved_signs = NEW_ARRAY(n_nonzeros, double),
	    .slopes = NEW_ARRAY(size, double),
	    .direction = NEW_ARRAY(n_nonzeros, double),
	    .residuals = NEW_ARRAY(size, double),
	    .multiples = NEW_ARRAY(n_nonzeros, double),
	};
	return net;
}

static void
activate(ElasticNet *net, int32_t index, double sign)
{
	const int64_t size = net->size;
	const int32_t rank = net->n_active++;
	double *column = net->columns + rank * size;

	ASSERT(rank < net->n_nonzeros);
	for (int32_t k = 0; k < rank; k++)
		net->multiples[k] = net->columns[k * size + index];
	memcpy(column, net->gram + index * size, size * sizeof(double));
	tensor_kernels()->subtract_rows(net->columns, net->multiples, rank, net->size, column);

	const double inverse_pivot =
	    1 / sqrt(GREATER(column[index], DBL_EPSILON * net->gram[index * size + index]));
	const double solved_sign = (sign - net->slopes[index]) * inverse_pivot;

	for (int32_t i = 0; i < size; i++)
	{
		column[i] *= inverse_pivot;
		net->slopes[i] += solved_sign * column[i];
	}
	net->active[rank] = index;
	net->signs[index] = sign;
	net->solved_signs[rank] = solved_sign;
}

/* The columns before that of the index stand; those after it are made again. */
static void
deactivate(ElasticNet *net, int32_t index)
{
	const int32_t count = net->n_active;
	int32_t rank = 0;

	ASSERT(net->signs[index] != 0);
	while (net->active[rank] != index)
		rank++;
	tensor_kernels()->subtract_rows(net->columns + (int64_t) rank * net->size,
	                                net->solved_signs + rank, count - rank, net->size, net->slopes);
	net->signs[index] = 0;
	net->n_active = rank;
	for (int32_t k = rank + 1; k < count; k++)
		activate(net, net->active[k], net->signs[net->active[k]]);
}

static void
find_direction(ElasticNet *net)
{
	for (int32_t k = net->n_active - 1; k >= 0; k--)
	{
		const double *column = net->columns + (int64_t) k * net->size;
		double rest = net->solved_signs[k];

		for (int32_t later = net->n_active - 1; later > k; later--)
			rest -= column[net->active[later]] * net->direction[later];
		net->direction[k] = rest / column[net->active[k]];
	}
}

static Breakpoint
next_breakpoint(const ElasticNet *net, const double *coefficients, double penalty)
{
	Breakpoint next = {penalty, -1, 0};

	for (int32_t i = 0; i < net->size; i++)
	{
		if (net->signs[i] != 0)
			continue;
		for (int32_t sign = -1; sign <= 1; sign += 2)
		{
			const double gap = GREATER(penalty - sign * net->residuals[i], 0);
			const double rate = 1 - sign * net->slopes[i];

			if (gap < next.distance * rate)
				next = (Breakpoint){gap / rate, i, sign};
		}
	}
	for (int32_t k = 0; k < net->n_active; k++)
	{
		const int32_t i = net->active[k];
		const double rate = -net->signs[i] * net->direction[k];

		if (fabs(coefficients[i]) < next.distance * rate)
			next = (Breakpoint){fabs(coefficients[i]) / rate, i, 0};
	}
	return next;
}

double
elastic_net_solve(ElasticNet *net, const double *target, double *coefficients)
{
	double penalty = 0;

	net->n_active = 0;
	for (int32_t i = 0; i < net->size; i++)
	{
		coefficients[i] = net->signs[i] = net->slopes[i] = 0;
		net->residuals[i] = target[i];
		penalty = GREATER(penalty, fabs(target[i]));
	}
	for (int32_t step = 0; step < MAX_STEPS_PER_NONZERO * (net->n_nonzeros + 1); step++)
	{
		find_direction(net);

		const Breakpoint next = next_breakpoint(net, coefficients, penalty);

		penalty -= next.distance;
		for (int32_t k = 0; k < net->n_active; k++)
			coefficients[net->active[k]] += next.distance * net->direction[k];
		tensor_kernels()->subtract_rows(net->slopes, &next.distance, 1, net->size, net->residuals);

		if (next.index < 0 || (next.sign != 0 && net->n_active == net->n_nonzeros))
			break;
		if (next.sign != 0)
			activate(net, next.index, next.sign);
		else
		{
			coefficients[next.index] = 0;
			deactivate(net, next.index);
		}
	}
	check_cancel();
	return penalty;
}
