/* One run of tracelathe-cli: its parsed command line, and what every command does with it. */

#pragma once

#include "document/tl-document.h"
#include "table/tl-printer.h"

G_BEGIN_DECLS

typedef struct
{
  GStrv operands;
  TlFormat format;
  const TlReport *report; /* once it is known */
  TlQuery *query;
  TlSearchPaths *paths;
  GArray *added; /* TlAddedInput */
  gboolean is_strict;
  gboolean keeps_mangled;
  gboolean keeps_all_frames;
  GOutputStream *output;
  guint64 own_options; /* the command's, which need not be the report's */

  /* For check. */
  char *base;
  gboolean takes_junit;
  gboolean writes_junit;
  gboolean has_failed;

  /* For pack and export. */
  char *destination;

  /* For record. */
  char *address;
  int port;
} TlInvocation;

/* The groups of options that a command has a use for. It accepts the others too, but its help leaves them
 * out. */
typedef enum
{
  TL_USES_FORMAT = 1 << 0,
  TL_USES_TRACE = 1 << 1,
  TL_USES_SYMBOLS = 1 << 2,
  TL_USES_LINKER_NAMES = 1 << 3,
  TL_USES_CALLERS = 1 << 4,
  TL_USES_REPORT = 1 << 5,
  TL_USES_ADDED_TRACES = 1 << 6, /* the other commands refuse these options */
} TlOptionGroups;

typedef struct
{
  const char *name;
  const char *operands;
  const char *summary;
  guint min_operands;
  guint max_operands;
  gboolean (*run) (TlInvocation *invocation, GError **error);
  guint64 options;                                                 /* TL_TAKES() */
  void (*add_options) (TlInvocation *invocation, GArray *entries); /* may be NULL */
  TlOptionGroups uses;
  void (*hand_over) (
      char **arguments); /* in place of `run`, for a command that another program carries out */
} TlCommand;

extern const TlCommand tl_check_command;
extern const TlCommand tl_compare_command;
extern const TlCommand tl_dump_command;
extern const TlCommand tl_export_command;
extern const TlCommand tl_info_command;
extern const TlCommand tl_pack_command;
extern const TlCommand tl_query_command;
extern const TlCommand tl_record_command;
extern const TlCommand tl_report_command;
extern const TlCommand tl_run_command;
extern const TlCommand tl_symbolize_command;
extern const TlCommand tl_trend_command;

/* @arguments start with the command's name. */
gboolean tl_invocation_parse (TlInvocation *self, const TlCommand *command, char **arguments, GError **error);
void tl_invocation_clear (TlInvocation *self);

/* Warns of the general options that have no effect, and refuses the others. @report may be NULL. */
gboolean tl_invocation_check_options (const TlInvocation *self, const TlReport *report, const char *subject,
                                      GError **error);

/* NULL for "-". */
GFile *tl_operand_to_file (const char *operand);

/* Loads a trace whole, and waits for the symbols that the report needs. The recordings of --with join any
 * trace but a base. */
TlDocument *tl_invocation_load (const TlInvocation *self, const char *operand, GError **error);
/* Loads @trace, and prints its @report. */
gboolean tl_invocation_print_report (TlInvocation *self, const TlReport *report, const char *trace,
                                     GError **error);

/* For a trace that is loaded. */
void tl_await_symbols (TlDocument *document, const TlReport *report, const TlQuery *query);

/* Adds the allocator frames of the settings, unless --all-frames was given. */
void tl_invocation_add_frame_filter (const TlInvocation *self, const TlReport *report, TlQuery *query);

/* A GAsyncReadyCallback that stores the result in @slot. */
void tl_keep_result (GObject *source, GAsyncResult *result, gpointer slot);

/* Warns of lost data, which with --strict is an error. @file is that of the first source. */
gboolean tl_invocation_check_damage (const TlInvocation *self, GFile *file, const TlSnapshot *snapshot,
                                     GError **error);

/* Writes one line to standard error, with control characters spelled out. */
void tl_complain (const char *format, ...) G_GNUC_PRINTF (1, 2);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlInvocation, tl_invocation_clear)

G_END_DECLS
