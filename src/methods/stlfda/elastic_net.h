/*
 * elastic_net.h
 *	  The elastic net with a given number of non-zero coefficients.
 */
#ifndef MTS_STLFDA_ELASTIC_NET_H
#define MTS_STLFDA_ELASTIC_NET_H

#include <stdint.h>

typedef struct ElasticNet ElasticNet;

/* A solver for one positive definite matrix G (size by size), which is not copied. */
extern ElasticNet *elastic_net_create(const double *gram, int32_t size, int32_t n_nonzeros);

/*
 * Finds the b that minimises b'Gb / 2 - c'b + mu |b|_1, and returns mu.  That is lowered until one
 * more than n_nonzeros coefficients would leave zero, or to 0.
 */
extern double elastic_net_solve(ElasticNet *net, const double *target, double *coefficients);

#endif
