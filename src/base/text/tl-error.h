#pragma once

#include <glib.h>

#define TL_ERROR (tl_error_quark ())

typedef enum
{
  TL_ERROR_UNREADABLE, /* a file is missing, foreign or too damaged to use */
  TL_ERROR_UNUSABLE,   /* a file may be intact, but cannot be read as it is */
  TL_ERROR_NO_DATA,    /* the trace holds nothing that answers the question */
  TL_ERROR_NO_MATCH,   /* the trace has such data, but a pattern takes none of it */
  TL_ERROR_USAGE,      /* the question itself is malformed */
} TlError;

GQuark tl_error_quark (void);

/* Sets a usage error saying that @given is not a @what, with the closest of @valid. */
void tl_error_set_unknown (GError **error, const char *what, const char *given, const char *const *valid);
