/* Sets of typed fields: the arguments of slices and marks, and the values of metadata.
 *
 * A set is a run of 32-bit words, and its id is the position of the first. That word is the set's shape, an
 * interned list of the fields' names and types. One or two words follow for each value. */

#pragma once

#include "model/tl-trace.h"

G_BEGIN_DECLS

typedef struct
{
  TlText name;
  guint16 encoding;
  guint16 role;
} TlShapeEntry;

/* Collects one set at a time. Start it with tl_packer_init(). Fields past the limit are left out, and
 * counted. */
typedef struct
{
  TlTrace *trace;
  guint n_fields;
  guint n_words;
  TlShapeEntry shape[TL_MAX_FIELDS];
  guint32 words[2 * TL_MAX_FIELDS];
} TlPacker;

/* Also drops the fields collected so far. */
static inline void
tl_packer_init (TlPacker *self, TlTrace *trace)
{
  self->trace = trace;
  self->n_fields = self->n_words = 0;
}

void tl_packer_add_int (TlPacker *self, TlText name, gint64 value);
void tl_packer_add_address (TlPacker *self, TlText name, guint64 value);

/* Leaves out empty text. Text that is a plain number becomes that number. */
void tl_packer_add_text (TlPacker *self, TlText name, TlCursor text);

/* The producer's own rendering of the set. */
void tl_packer_add_summary (TlPacker *self, TlText summary);
void tl_packer_add_fields (TlPacker *self, const TlField *fields, guint n_fields);

/* Makes the set start with an earlier one, which may be 0. */
void tl_packer_extend (TlPacker *self, TlArguments earlier);

/* Returns the set's id, or 0 if it is empty, and starts the next. */
TlArguments tl_packer_finish (TlPacker *self);

/* The same, but equal sets get one id. */
TlArguments tl_packer_intern (TlPacker *self);

TlArguments tl_trace_add_arguments (TlTrace *trace, const TlField *fields, guint n_fields);

/* Returns a set that is empty until it is filled, for slices that come before their arguments. */
TlArguments tl_trace_reserve_arguments (TlTrace *trace);
void tl_trace_fill_arguments (TlTrace *trace, TlArguments reserved, TlArguments contents);

/* Returns a set with the fields of two, either of which may be 0. A field that both have is there once. */
TlArguments tl_trace_join_arguments (TlTrace *trace, TlArguments first, TlArguments second);

/* Appends all the sets of @other, whose text and names have been added already. @texts maps its text ids to
 * ours. Returns what to add to the id of one of its sets. */
guint32 tl_trace_merge_arguments (TlTrace *trace, const TlTrace *other, const TlText *texts,
                                  guint32 name_base);

extern const TlAnomaly tl_too_many_arguments;

/* Returns TlFields, without the summary. */
GArray *tl_trace_list_arguments (const TlTrace *trace, TlArguments set);

/* The same with the summary, which has no name. */
GArray *tl_trace_list_all_arguments (const TlTrace *trace, TlArguments set);

/* Finds the first field with this @name, or if that is NULL with this @role. */
gboolean tl_trace_find_argument (const TlTrace *trace, TlArguments set, const char *name, TlRole role,
                                 TlField *field);

/* "Name=Rock, Size=3" */
void tl_trace_append_arguments (const TlTrace *trace, TlArguments set, GString *out);

/* The one text that tells a slice from the others of its name, such as an asset's path or a header.
 * Its field is named after a path, a file, a name or a detail, or is the only one, or is the summary. */
gboolean tl_trace_find_main_argument (const TlTrace *trace, TlArguments set, TlField *field);

/* Whether @takes accepts any text of the set. */
gboolean tl_trace_find_argument_text (const TlTrace *trace, TlArguments set,
                                      gboolean (*takes) (const char *text, gpointer data), gpointer data);

/* The summary, or else the fields as above, or NULL for the empty set. */
char *tl_trace_describe_arguments (const TlTrace *trace, TlArguments set);

G_END_DECLS
