# Derives what a new version needs from the last release's script and today's definitions.
#
#   awk -v output=WHAT -v version=0.2.0 -f generate.awk RELEASED_SCRIPT DEFINITIONS...
#
#   install   the script for CREATE EXTENSION
#   update    the script for ALTER EXTENSION UPDATE
#   symbols   a C header that renames the outdated symbols
#   outdated  a C file that defines their released names to ask for the update
#
# A symbol is outdated if a released function names it but would call it wrongly, for instance with
# too few arguments. Today's code then gets a name that ends in the version. So neither an old
# catalog with the new library, nor a new catalog with the old one, can reach code that it misfits.
#
# Statements are numbered in the order read; the first n_released are those of the release.

BEGIN {
	suffix = "_" version
	gsub(/\./, "_", suffix)
}

text == "" && /^[ \t]*(--|\\|$)/ { next }

{
	text = text $0 "\n"
	sub(/(^|[ \t])--[^']*$/, "")
	code = code " " $0
	if (/;[ \t]*$/ && !inside_body(code))
		end_statement()
}

END {
	if (text != "")
		fail("this statement does not end its line with a semicolon:" code)
	find_successors()
	find_outdated_symbols()
	if (output == "install" || output == "update")
		print_script()
	else
		print_c()
}

function fail(message) {
	print "generate.awk: " message > "/dev/stderr"
	print "See \"Changing the SQL interface\" in docs/architecture.md." > "/dev/stderr"
	exit 1
}

function inside_body(s) {
	return gsub(/\$[a-z_]*\$/, "", s) % 2 == 1 || (s ~ /BEGIN ATOMIC/ && s !~ /;[ \t]*END;[ \t]*$/)
}

# The canonical form of a statement does not depend on its layout.
function end_statement() {
	gsub(/[ \t]+/, " ", code)
	gsub(/\( /, "(", code)
	gsub(/ \)/, ")", code)
	gsub(/^ | $/, "", code)
	source[++n] = text
	canonical[n] = code
	if (code ~ /^CREATE (FUNCTION|AGGREGATE|PROCEDURE) /)
		parse_routine(n, code)
	if (FILENAME == ARGV[1]) {
		n_released = n
		is_released[code] = 1
	} else {
		is_current[code] = 1
		if (n in signature)
			current_routine[signature[n]] = n
	}
	text = code = ""
}

# Splits the list in the parentheses that open s, and returns what follows them.
function split_list(s, items,    i, c, depth, quoted, start, count) {
	start = 2
	for (i = 1; i == 1 || (depth > 0 && i <= length(s)); i++) {
		c = substr(s, i, 1)
		if (c == "'")
			quoted = !quoted
		if (quoted)
			continue
		depth += (c == "(" || c == "[") - (c == ")" || c == "]")
		if (((c == "," && depth == 1) || depth == 0) && i > start) {
			items[++count] = substr(s, start, i - start)
			sub(/^ /, "", items[count])
			start = i + 1
		}
	}
	return substr(s, i)
}

function parse_routine(r, s,    items, rest, i, k, types) {
	split(s, items, /[ (]/)
	kind[r] = items[2]
	name[r] = items[3]
	split("", items)
	rest = split_list(substr(s, index(s, "(")), items)
	for (i = 1; i in items; i++) {
		if (items[i] ~ /^OUT /) {
			result[r] = result[r] items[i] ", "
			continue
		}
		k = ++n_arguments[r]
		has_default[r, k] = sub(/ DEFAULT .*/, "", items[i])
		match(items[i], /^(VARIADIC |INOUT )?[^ ]+ /)
		argument_name[r, k] = substr(items[i], 1, RLENGTH)
		argument_type[r, k] = substr(items[i], RLENGTH + 1)
		types = types (k > 1 ? ", " : "") argument_type[r, k]
		header[r] = header[r] items[i] ", "
	}
	signature[r] = name[r] "(" types ")"
	is_internal[r] = types ~ /pg_catalog\.internal/
	is_strict[r] = rest ~ / STRICT[ ;]/

	# With a comma after each column, a longer list of them begins with the shorter.
	if (rest ~ /^ RETURNS / && match(rest, / (AS|LANGUAGE) /))
		result[r] = result[r] substr(rest, 1, RSTART - 1) ", "
	sub(/\), $/, ", ", result[r])
	header[r] = header[r] result[r]

	if (match(rest, /'MODULE_PATHNAME', '[^']+/))
		symbol[r] = substr(rest, RSTART + 20, RLENGTH - 20)
	else if (rest ~ /'MODULE_PATHNAME'/)
		symbol[r] = substr(name[r], index(name[r], ".") + 1)
}

# How many arguments keep their type if new replaces old, or -1 if a stored call would then break.
function kept_types(old, new,    k, count) {
	if (name[new] != name[old] || kind[new] != kind[old] || n_arguments[new] < n_arguments[old] ||
	    substr(result[new], 1, length(result[old])) != result[old] ||
	    (kind[old] == "AGGREGATE" && header[new] != header[old]))
		return -1
	for (k = 1; k <= n_arguments[new]; k++) {
		if (!has_default[new, k] && (k > n_arguments[old] || has_default[old, k]))
			return -1
		if (k > n_arguments[old])
			continue
		if (argument_name[new, k] != argument_name[old, k] && !is_internal[old])
			return -1
		if (argument_type[new, k] == argument_type[old, k])
			count++
		else if (argument_type[new, k] != "pg_catalog.\"any\"")
			return -1
	}
	return count + 0
}

function pair(old, new) {
	successor[old] = new
	predecessor[new] = old
}

function find_successors(    old, new, best, most) {
	for (old = 1; old <= n_released; old++)
		if (old in signature && signature[old] in current_routine)
			pair(old, current_routine[signature[old]])
	for (old = 1; old <= n_released; old++) {
		if (!(old in signature)) {
			if (!(canonical[old] in is_current) && canonical[old] !~ /^COMMENT /)
				fail("this was released, so keep it and add an ALTER: " canonical[old])
			continue
		}
		if (!(old in successor) && !is_internal[old]) {
			most = -1
			for (new = n_released + 1; new <= n; new++)
				if (new in signature && !(new in predecessor) && kept_types(old, new) > most)
					most = kept_types(old, best = new)
			if (most >= 0)
				pair(old, best)
		}
		if (old in successor ? kept_types(old, successor[old]) < 0 : !is_internal[old])
			fail("no definition can take over the stored calls of " signature[old])
	}
}

function find_outdated_symbols(    old, new) {
	for (old = 1; old <= n_released; old++) {
		new = old in successor ? successor[old] : 0
		if (symbol[old] != "" && (header[new] != header[old] || symbol[new] != symbol[old] ||
		                          is_strict[new] > is_strict[old]))
			is_outdated[symbol[old]] = 1
	}
}

function definition(r,    s) {
	s = source[r]
	if (symbol[r] in is_outdated)
		sub(/'MODULE_PATHNAME'(,[ \n]*'[^']+')?/, "'MODULE_PATHNAME', '" symbol[r] suffix "'", s)
	return s
}

function oid_of(routine) {
	return "'" routine "'::pg_catalog.regprocedure::pg_catalog.oid"
}

# No ALTER changes arguments or result columns, and a DROP would take users' views and grants along.
# So these are copied in pg_proc from a scratch function. A stored call holds only the arguments
# that were written, and the planner adds the defaults of the others.
function print_new_header(old, new,    scratch, s, columns) {
	scratch = signature[new]
	sub(/\(/, suffix "(", scratch)
	s = definition(new)
	sub(/\(/, suffix "(", s)
	columns = "pronargs, pronargdefaults, provariadic, proargtypes, proallargtypes,\n" \
	          "    proargmodes, proargnames, proargdefaults"
	printf "%s", s
	print "UPDATE pg_catalog.pg_proc SET (" columns ") = (\n    SELECT " columns
	print "    FROM pg_catalog.pg_proc WHERE oid OPERATOR(pg_catalog.=) " oid_of(scratch) ")"
	print "WHERE oid OPERATOR(pg_catalog.=) " oid_of(signature[old]) ";"
	print "DROP " kind[new] " " scratch ";"
}

function print_change(r,    s) {
	s = definition(r)
	if (canonical[r] in is_released && s == source[r])
		return
	if (r in predecessor) {
		if (header[r] != header[predecessor[r]])
			print_new_header(predecessor[r], r)
		sub(/CREATE/, "CREATE OR REPLACE", s)
	}
	print s
}

function print_script(    r) {
	printf "\\echo Use \"%s\" to load this file. \\quit\n\n",
	       output == "install" ? "CREATE EXTENSION mtsmine" : "ALTER EXTENSION mtsmine UPDATE"
	print "-- Generated from sql/extension by sql/update/generate.awk.\n"
	for (r = n_released + 1; r <= n; r++)
		if (output == "install")
			print definition(r)
		else
			print_change(r)
	for (r = n_released; r >= 1 && output == "update"; r--)
		if (r in signature && !(r in successor))
			print "DROP " kind[r] " " signature[r] ";"
}

function print_c(    r, s, printed) {
	print "/* Generated by sql/update/generate.awk. */"
	if (output == "outdated")
		print "#include \"pg/common/outdated.h\""
	for (r = 1; r <= n_released; r++) {
		s = symbol[r]
		if (!(s in is_outdated) || printed[s]++)
			continue
		if (output == "outdated")
			print "OUTDATED_FUNCTION(" s ");"
		else
			print "#define " s " " s suffix "\n#define pg_finfo_" s " pg_finfo_" s suffix
	}
}
