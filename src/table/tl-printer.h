#pragma once

#include <gio/gio.h>

#include "table/tl-table.h"

typedef enum
{
  TL_FORMAT_TEXT,
  TL_FORMAT_CSV,
  TL_FORMAT_JSON,
  TL_FORMAT_TABS, /* for the clipboard: the major columns, with titles and units */
} TlFormat;

gboolean tl_format_parse (const char *name, TlFormat *format, GError **error);

gboolean tl_table_print (const TlTable *table, TlFormat format, GOutputStream *output,
                         GCancellable *cancellable, GError **error);
