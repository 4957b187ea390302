/* A named value with a type: an argument of a slice, a field of metadata, or a property of a trace. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* One more than the most fields in a set of arguments. */
#define TL_MAX_FIELDS 256

typedef enum
{
  TL_VALUE_SIGNED,
  TL_VALUE_UNSIGNED,
  TL_VALUE_ADDRESS,
  TL_VALUE_REAL,
  TL_VALUE_TEXT,
  TL_VALUE_NAME
} TlValueKind;

/* What a field says about the work, for the fields that reports group by. */
typedef enum
{
  TL_ROLE_NONE,
  TL_ROLE_ASSET,
  TL_ROLE_CLASS,
  TL_ROLE_PACKAGE,
  TL_ROLE_SUMMARY /* the producer's own rendering of the other fields */
} TlRole;

typedef struct
{
  const char *name;
  TlValueKind kind;
  TlRole role;
  union
  {
    gint64 integer;
    guint64 natural; /* also an address */
    double real;
    const char *text;
    guint64 late_name; /* a TlName */
  };
} TlField;

G_END_DECLS
