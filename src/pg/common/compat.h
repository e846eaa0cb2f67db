/*
 * compat.h
 *	  The differences between the supported versions of PostgreSQL.
 */
#ifndef MTS_COMPAT_H
#define MTS_COMPAT_H

#include "fmgr.h"
#include "mb/pg_wchar.h"

#if PG_VERSION_NUM < 150000
#error "mtsmine needs PostgreSQL 15 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* The library hides its symbols, and before version 16 this macro does not export the function. */
#if PG_VERSION_NUM < 160000
#undef PG_FUNCTION_INFO_V1
#define PG_FUNCTION_INFO_V1(name)                                                                  \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	extern PGDLLEXPORT const Pg_finfo_record *pg_finfo_##name(void);                               \
	const Pg_finfo_record *pg_finfo_##name(void)                                                   \
	{                                                                                              \
		static const Pg_finfo_record version_1 = {1};                                              \
		return &version_1;                                                                         \
	}                                                                                              \
	extern int no_such_variable
#endif

/* The server's macros for arrays and TOAST pointers mix signed and unsigned operands. */
#pragma GCC diagnostic ignored "-Wsign-compare"

#if PG_VERSION_NUM >= 160000
#define range_between(type, lower, upper) make_range(type, lower, upper, false, NULL)
#else
#define range_between(type, lower, upper) make_range(type, lower, upper, false)
#endif

/* A JSON lexer over a string in the database's encoding, which undoes escapes. */
#if PG_VERSION_NUM >= 170000
#define json_lexer_for(json)                                                                       \
	makeJsonLexContextCstringLen(NULL, json, strlen(json), GetDatabaseEncoding(), true)
#else
#define json_lexer_for(json)                                                                       \
	makeJsonLexContextCstringLen(json, strlen(json), GetDatabaseEncoding(), true)
#endif

#endif
