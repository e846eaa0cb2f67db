/*
 * magnitude.h
 *	  Keeps the lanes of a vector from growing too small or too large; for kernels only.
 */
#ifndef MTS_GRUCM_MAGNITUDE_H
#define MTS_GRUCM_MAGNITUDE_H

#include "base/vector.h"

/*
 * Zero in the lanes that are smaller than least, before they decay into denormals, which many CPUs
 * handle a hundred times slower.  The CPU's flush-to-zero mode will not do: a cancel would leave it
 * switched on in the backend.  NaN stays, so that divergence is noticed.
 */
VECTOR_INLINE VFloat
vf_drop_tiny(VFloat v, float least)
{
	return vf_select(vf_abs(v) < least, vf_splat(0), v);
}

VECTOR_INLINE VFloat
vf_bound(VFloat v, float most)
{
	return vf_min(vf_max(v, vf_splat(-most)), vf_splat(most));
}

#endif
