/*
 * compat.h
 *	  The differences between the supported versions of PostgreSQL.
 */
#ifndef MTS_COMPAT_H
#define MTS_COMPAT_H

#if PG_VERSION_NUM < 150000
#error "mtsmine needs PostgreSQL 15 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#endif
