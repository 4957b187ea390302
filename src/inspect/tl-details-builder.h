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

G_END_DECLS
