/* The instructions of a function, each with its samples and its source line. */

#include "base/containers/tl-sort.h"
#include "base/text/tl-error.h"
#include "base/text/tl-names.h"
#include "reports/samples/tl-jump-arrows.h"
#include "reports/samples/tl-sample-selection.h"
#include "reports/tl-reports.h"

#include <glib/gi18n.h>

/* A function's code may lie in several places: its cold part, its clones, and wherever it is inlined. */
#define MOST_PIECES 8

typedef struct
{
  TlInstruction instruction;
  TlSourceFrame source; /* the innermost */
  const char *function;
  const char *module;
  const char *jumps;
  guint64 samples, total_samples;
  double share;
  guint32 last_sum; /* plus one */
  TlSubject example;
} Item;

/* The code of one symbol. */
typedef struct
{
  guint32 module;
  guint64 offset;
  const char *name;
  guint64 samples, total_samples;
  const TlDisassembly *code; /* once it is listed */
  guint32 first_row;
} Piece;

typedef struct
{
  TlRun *run;
  TlFunctions functions;
  TlFunctionMatcher matcher;
  TlPool keys;
  TlVector pieces;
  TlIdMap by_address; /* to a piece plus one, or to TL_NO_ROW for none */
} Lister;

static TlCell
get_text (gconstpointer item, TlRow *row)
{
  const TlInstruction *instruction = &((const Item *) item)->instruction;

  return instruction->callee != NULL
             ? tl_row_take_text (row, g_strdup_printf ("%s <%s>", instruction->text, instruction->callee))
             : tl_cell_text (instruction->text);
}

/* "outer > inner", without the function that they were inlined into. */
static TlCell
get_inlined (gconstpointer item, TlRow *row)
{
  const TlSymbol *symbol = ((const Item *) item)->instruction.symbol;
  GString *names;

  if (symbol->n_frames < 2)
    return TL_NULL_CELL;

  names = g_string_new (NULL);
  for (guint i = symbol->n_frames - 1; i-- > 0;)
    {
      g_autofree char *name =
          tl_name_shorten (symbol->frames[i].function != NULL ? symbol->frames[i].function : "?");

      g_string_append_printf (names, "%s%s", name, i > 0 ? " > " : "");
    }

  return tl_row_take_text (row, g_string_free (names, FALSE));
}

static const TlColumnSpec columns[] = {
  { "address", N_ ("Address"), TL_UNIT_ADDRESS, TL_MEMBER (Item, instruction.address) },
  { "text", N_ ("Instruction"), TL_UNIT_TEXT, TL_COLUMN_NAME, .get = get_text },
  { "samples", N_ ("Samples"), TL_UNIT_COUNT, TL_COLUMN_SUMMED, TL_MEMBER (Item, samples) },
  { "file", N_ ("File"), TL_UNIT_TEXT, TL_MEMBER (Item, source.file) },
  { "line", N_ ("Line"), TL_UNIT_PLAIN, TL_COLUMN_NONZERO, TL_MEMBER (Item, source.line) },
  { "jumps", N_ ("Jumps"), TL_UNIT_TEXT, TL_MEMBER (Item, jumps) },
  { "inlined", N_ ("Inlined"), TL_UNIT_TEXT, .get = get_inlined },
  { "total_samples", N_ ("Total Samples"), TL_UNIT_COUNT, TL_COLUMN_MINOR, TL_MEMBER (Item, total_samples) },
  { "percent", N_ ("Share"), TL_UNIT_PERCENT, TL_COLUMN_MINOR, TL_MEMBER (Item, share) },
  { "target", N_ ("Target"), TL_UNIT_ADDRESS, TL_COLUMN_MINOR | TL_COLUMN_NONZERO,
    TL_MEMBER (Item, instruction.target) },
  { "callee", N_ ("Callee"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Item, instruction.callee) },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Item, function) },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Item, module) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->example;
}

/* A return address belongs to the call before it. */
static guint64
get_offset (const TlAddress *address)
{
  return address->offset - (address->is_return && address->offset > 0);
}

static guint32
classify (Lister *self, guint32 row)
{
  const TlAddress *address = tl_snapshot_get_address (self->run->snapshot, row);
  const TlSymbol *symbol = tl_address_get_symbol (address);
  const TlNumberedFrame *frame = tl_functions_get_frames (&self->functions, row);
  guint64 start;
  guint32 number;

  while (!tl_function_matcher_takes (&self->matcher, frame->function))
    if (frame++->is_last)
      return TL_NO_ROW;
  if (symbol == NULL || address->module == TL_NO_MODULE)
    return TL_NO_ROW;

  /* Without a known start, the disassembler can still say why there is no code. */
  start = symbol->function_offset != 0 ? get_offset (address) - (symbol->function_offset - 1) : 0;
  number = tl_pool_add (&self->keys, (guint64[]){ address->module, start }, 2 * sizeof (guint64));
  if (number > self->pieces.len)
    *tl_vector_add (&self->pieces, Piece) =
        (Piece){ address->module, start, symbol->frames[symbol->n_frames - 1].function };

  return number;
}

static Piece *
find_piece (Lister *self, guint32 address)
{
  guint32 number = tl_id_map_lookup (&self->by_address, address);

  if (number == 0)
    {
      number = classify (self, address);
      tl_id_map_insert (&self->by_address, address, number);
    }

  return number != TL_NO_ROW ? tl_vector_at (&self->pieces, number - 1) : NULL;
}

/* Returns the row of an address, or NULL. One that is in a listed piece counts even if it does not match. */
static Item *
find_item (Lister *self, const GPtrArray *listed, guint32 row)
{
  const TlAddress *address = tl_snapshot_get_address (self->run->snapshot, row);

  for (guint i = 0; i < listed->len; i++)
    {
      const Piece *piece = g_ptr_array_index (listed, i);
      guint64 distance = get_offset (address) - piece->offset;

      if (piece->module == address->module && distance < piece->code->size)
        return tl_vector_at (
            &self->run->table->items,
            piece->first_row
                + tl_disassembly_find (piece->code, piece->code->instructions[0].address + distance));
    }

  return NULL;
}

static void
weigh_pieces (Lister *self, const TlVector *sums)
{
  for (guint32 i = 0; i < sums->len && !tl_run_should_stop (self->run, (guint64) i * 64); i++)
    {
      const TlSampleSum *sum = tl_vector_at (sums, i);

      for (guint32 stack = sum->stack; stack != 0;
           stack = tl_snapshot_get_stack_node (self->run->snapshot, stack)->caller)
        {
          Piece *piece = find_piece (self, tl_snapshot_get_stack_node (self->run->snapshot, stack)->address);

          if (piece == NULL)
            continue;
          piece->samples += stack == sum->stack ? sum->count : 0;
          piece->total_samples += sum->count;
        }
    }
}

static void
weigh_items (Lister *self, const GPtrArray *listed, const TlVector *sums)
{
  TlVector *items = &self->run->table->items;
  guint64 n_own = 0;

  for (guint32 i = 0; i < sums->len && !tl_run_should_stop (self->run, (guint64) i * 64); i++)
    {
      const TlSampleSum *sum = tl_vector_at (sums, i);

      for (guint32 stack = sum->stack; stack != 0;
           stack = tl_snapshot_get_stack_node (self->run->snapshot, stack)->caller)
        {
          guint32 address = tl_snapshot_get_stack_node (self->run->snapshot, stack)->address;
          Item *item = find_item (self, listed, address);

          if (item == NULL || item->last_sum == i + 1)
            continue;
          item->last_sum = i + 1;
          item->example = (TlSubject){ TL_SUBJECT_ADDRESS, address };
          item->total_samples += sum->count;
          item->samples += stack == sum->stack ? sum->count : 0;
          n_own += stack == sum->stack ? sum->count : 0;
        }
    }

  for (guint32 i = 0; i < items->len; i++)
    tl_vector_row (items, Item, i)->share =
        100.0 * (double) tl_vector_row (items, Item, i)->samples / (double) MAX (n_own, 1);
}

static gboolean
list_piece (TlRun *run, Piece *piece, GError **error)
{
  const char *module = tl_module_get_title (tl_snapshot_get_module (run->snapshot, piece->module));
  g_autoptr (GError) problem = NULL;
  g_auto (GStrv) jumps = NULL;

  if ((piece->code =
           tl_snapshot_disassemble (run->snapshot, piece->module, piece->offset, run->cancellable, &problem))
      == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (run->cancellable, error))
        g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("the code of %s cannot be shown: %s"), module,
                     problem->message);
      return FALSE;
    }

  jumps = tl_disassembly_draw_jumps (piece->code);
  piece->first_row = run->table->items.len;
  for (guint i = 0; i < piece->code->n_instructions; i++)
    {
      const TlInstruction *instruction = &piece->code->instructions[i];

      *tl_table_add (run->table, Item) =
          (Item){ .instruction = *instruction,
                  .source = instruction->symbol->n_frames > 0 ? instruction->symbol->frames[0]
                                                              : (TlSourceFrame){ 0 },
                  .function = piece->name,
                  .module = module,
                  .jumps = tl_pool_intern (&run->table->strings, jumps[i]) };
    }

  return TRUE;
}

static int
compare_pieces (gconstpointer a, gconstpointer b)
{
  const Piece *first = *(Piece *const *) a, *second = *(Piece *const *) b;

  return first->samples != second->samples ? TL_COMPARE (second->samples, first->samples)
                                           : TL_COMPARE (second->total_samples, first->total_samples);
}

/* Only the hottest piece must have code. */
static gboolean
list_pieces (Lister *self, GPtrArray *listed, GError **error)
{
  gboolean has_function = tl_query_has (self->run->query, TL_OPTION_FUNCTION);
  TlTable *table = self->run->table;
  const Piece *hottest;

  if (self->pieces.len == 0)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_MATCH,
                           has_function ? _ ("no sample is in a function of that name. The modules say which "
                                             "binaries are missing or of another build")
                                        : _ ("no sample is in a function that has a name. The modules say "
                                             "which binaries are missing or of another build"));
      return FALSE;
    }

  for (guint32 i = 0; i < self->pieces.len; i++)
    g_ptr_array_add (listed, tl_vector_at (&self->pieces, i));
  g_ptr_array_sort (listed, compare_pieces);
  g_ptr_array_set_size (listed, (int) MIN (listed->len, has_function ? MOST_PIECES : 1));

  if (!list_piece (self->run, g_ptr_array_index (listed, 0), error))
    return FALSE;
  for (guint i = 1; i < listed->len; i++)
    if (!list_piece (self->run, g_ptr_array_index (listed, i), NULL))
      g_ptr_array_remove_index (listed, i--);

  hottest = g_ptr_array_index (listed, 0);
  if (!has_function && hottest->name != NULL)
    tl_table_add_remark (table, _ ("This is the hottest function, %s."), hottest->name);
  else if (listed->len < self->pieces.len)
    tl_table_add_remark (table, _ ("The function has samples in %u places, and %u of them are listed."),
                         self->pieces.len, listed->len);
  if (hottest->code->caveat != NULL)
    tl_table_add_remark (table, "%s", hottest->code->caveat);

  return TRUE;
}

/* It is an error only if the user named the code, so that a script can run every report that a trace lists.
 */
static gboolean
explain_absence (TlRun *run, const GError *problem, GError **error)
{
  if (problem->domain != TL_ERROR || tl_query_has (run->query, TL_OPTION_FUNCTION)
      || tl_query_has (run->query, TL_OPTION_MODULE))
    {
      g_propagate_error (error, g_error_copy (problem));
      return FALSE;
    }

  tl_table_add_remark (run->table, _ ("There are no instructions, because %s."), problem->message);
  return TRUE;
}

static void
lister_clear (Lister *self)
{
  tl_function_matcher_clear (&self->matcher);
  tl_functions_clear (&self->functions);
  tl_pool_clear (&self->keys);
  tl_vector_clear (&self->pieces);
  tl_id_map_clear (&self->by_address);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Lister, lister_clear)

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (Lister) self = { run, .pieces = TL_VECTOR_INIT (Piece) };
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();
  g_autoptr (GError) problem = NULL;
  g_auto (TlSampleSelection) selection = { 0 };
  g_auto (TlVector) sums = { 0 };

  tl_pool_init (&self.keys);
  tl_functions_init (&self.functions, run, TL_FUNCTIONS_BY_MODULE);
  self.matcher = tl_function_matcher_make (&self.functions);
  if (!tl_sample_selection_init (&selection, run, error))
    return FALSE;

  sums = tl_sample_selection_sum (&selection, TL_SAMPLES_BY_STACK);
  weigh_pieces (&self, &sums);
  if (!list_pieces (&self, listed, &problem))
    return explain_absence (run, problem, error);

  weigh_items (&self, listed, &sums);
  tl_table_omit_empty_columns (run->table);
  tl_table_omit_column (run->table, "target");
  tl_table_omit_column (run->table, "callee");
  tl_table_omit_column (run->table, "module");
  if (listed->len == 1)
    tl_table_omit_column (run->table, "function");
  return TRUE;
}

const TlReport tl_instructions_report = {
  .name = "instructions",
  .title = N_ ("Instructions"),
  .summary = N_ ("Each instruction of a function, with its samples"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_SAMPLES | TL_TAKES (FUNCTION) | TL_TAKES (MODULE),
  .needs_symbols = tl_report_always,
  .data = &tl_samples_table,
  .run = collect,
};
