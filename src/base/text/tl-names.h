/* Shortens the names of functions, kernels and paths for people. Every view uses these. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns NULL unless @name is a mangled C++ name, as GPU kernels often have. */
char *tl_name_demangle (const char *name);

/* A long C++ or Rust name without its return type, its parameters and its template arguments, such as
 * "std::map<…>::operator[](…)". A mangled name is demangled first. Any other text stays as it is. */
char *tl_name_shorten (const char *name);

/* Maps each of @names that would read like another once shortened to a short name that tells them apart. The
 * table owns its keys and values. */
GHashTable *tl_names_tell_apart (GPtrArray *names);

/* The last part of a qualified name, without its brackets, for where even the short name does not fit. */
char *tl_name_dup_last_part (const char *short_name);

/* A long path without its middle, such as "/Engine/…/WhiteSquareTexture". */
char *tl_path_shorten (const char *path);

G_END_DECLS
