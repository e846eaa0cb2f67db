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

/* The server's macros for arrays and TOAST pointers mix signed and unsigned operands. */
#pragma GCC diagnostic ignored "-Wsign-compare"

/* A JSON lexer over a string in the database's encoding, which undoes escapes. */
#if PG_VERSION_NUM >= 170000
#define json_lexer_for(json)                                                                       \
	makeJsonLexContextCstringLen(NULL, json, strlen(json), GetDatabaseEncoding(), true)
#else
#define json_lexer_for(json)                                                                       \
	makeJsonLexContextCstringLen(json, strlen(json), GetDatabaseEncoding(), true)
#endif

#endif
