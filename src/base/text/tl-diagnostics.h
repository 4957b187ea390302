/* Counts what was wrong with an input, so that it can open all the same and say what it lost. */

#pragma once

#include <glib.h>

typedef enum
{
  TL_SEVERITY_NOTE,   /* expected of an intact file, such as one that starts in mid-run */
  TL_SEVERITY_ADVICE, /* the file is intact, but another way of recording would tell more */
  TL_SEVERITY_DAMAGE, /* data was lost */
} TlSeverity;

/* Each reader defines its own as constants. */
typedef struct
{
  const char *kind;
  TlSeverity severity;
  const char *message; /* marked with N_() */
} TlAnomaly;

typedef struct
{
  const TlAnomaly *anomaly;
  guint64 count;
  guint64 first_position;
  const char *subject; /* what it is about, such as the names of files; or NULL */
  guint32 source;      /* which of several inputs it is about */
} TlDiagnostic;

typedef struct
{
  GArray *list;     /* TlDiagnostic, in order of first occurrence */
  guint64 position; /* the input offset that the reader has reached */
  guint32 source;   /* the input that is being read */
} TlDiagnostics;

void tl_diagnostics_init (TlDiagnostics *self);
void tl_diagnostics_clear (TlDiagnostics *self);
void tl_diagnostics_add (TlDiagnostics *self, const TlAnomaly *anomaly, guint64 count);

/* The same, with a @subject that outlives the diagnostics. The first one given is kept. */
void tl_diagnostics_add_about (TlDiagnostics *self, const TlAnomaly *anomaly, guint64 count,
                               const char *subject);

/* Moves the counts of @other, which another thread made of the same input, to their places in @self. */
void tl_diagnostics_absorb (TlDiagnostics *self, TlDiagnostics *other);

/* The translated message, with the count and the position. */
char *tl_diagnostic_to_string (const TlDiagnostic *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlDiagnostics, tl_diagnostics_clear)
