/* Adds lines to a TlDetails. */

#pragma once

#include "inspect/tl-details.h"

G_BEGIN_DECLS

typedef struct
{
  TlDetails *details;
  const TlSnapshot *snapshot;
  const TlFrameFilter *filter;
} TlDetailsBuilder;

TlDetailsBuilder tl_details_begin (const TlSnapshot *snapshot, const TlFrameFilter *filter);
void tl_details_take_line (TlDetailsBuilder *self, TlDetailLine line);
void tl_details_add_heading (TlDetailsBuilder *self, const char *name);

/* These two add nothing for a value that is NULL or empty. */
void tl_details_take_field (TlDetailsBuilder *self, const char *name, char *value);
void tl_details_add_text (TlDetailsBuilder *self, const char *name, const char *text);

/* Takes @value and @reference. */
void tl_details_take_link (TlDetailsBuilder *self, const char *name, char *value, TlReference reference);
void tl_details_add_source (TlDetailsBuilder *self, const char *file, guint32 line);

void tl_details_add_fields (TlDetailsBuilder *self, const char *heading, const TlField *fields,
                            guint n_fields);

void tl_details_add_duration (TlDetailsBuilder *self, const char *name, gint64 duration);

/* Each is a link, and adds nothing if there is no such thing. @suffix may be NULL. */
void tl_details_add_subject (TlDetailsBuilder *self, const char *name, TlSubject subject);
void tl_details_add_instance (TlDetailsBuilder *self, const char *name, TlInstance instance,
                              const char *suffix);

/* Each of these adds a section. */
void tl_details_add_set (TlDetailsBuilder *self, const char *heading, TlArguments set, gboolean may_be_empty);
void tl_details_add_metadata_value (TlDetailsBuilder *self, guint32 id);
void tl_details_add_metadata (TlDetailsBuilder *self, guint32 stack);
void tl_details_take_frames (TlDetailsBuilder *self, const char *heading, GArray *frames);
void tl_details_add_callstack (TlDetailsBuilder *self, const char *heading, guint32 callstack);

G_END_DECLS
