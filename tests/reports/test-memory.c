/* Lifetime rules against their definitions, and the other memory reports against planted values. */

#include "reports/memory/tl-lifetime.h"
#include "tl-questions.h"
#include "tl-writer.h"

#define START 1000000
#define DURATION 24
#define N_BLOCKS 300
#define PAGE 4096
#define NEVER G_MAXINT

#define LOG(event, ...) tl_writer_log (writer, TL_FIRST_THREAD, event, __VA_ARGS__)

/* Each has a page of its own. */
typedef struct
{
  int allocated, freed, paged_out, paged_in;
} Block;

static gboolean
holds (const char *rule, Block block, const int *markers)
{
  int a = block.allocated, f = block.freed, A = markers[0], B = markers[1], C = markers[2], D = markers[3];
  gboolean at_a = a <= A && A <= f, at_b = a <= B && B <= f;
  const struct
  {
    const char *rule;
    gboolean holds;
  } definitions[] = {
    { "live", a <= A && A < f },
    { "all", TRUE },
    { "aAf", at_a },
    { "afA", f <= A },
    { "Aaf", A <= a },
    { "aAfB", at_a && f <= B },
    { "AaBf", A <= a && at_b },
    { "aAfaBf", (at_a && f <= B) || (A <= a && at_b) },
    { "AfB", A <= f && f <= B },
    { "AaB", A <= a && a <= B },
    { "AafB", A <= a && f <= B },
    { "aABf", a <= A && B <= f },
    { "AaBCf", A <= a && a <= B && C <= f },
    { "AaBfC", A <= a && at_b && f <= C },
    { "aABfC", a <= A && B <= f && f <= C },
    { "AaBCfD", A <= a && a <= B && C <= f && f <= D },
    { "AoB", a <= B && A <= f && A <= block.paged_out && block.paged_out <= B },
    { "AiB", a <= B && A <= f && A <= block.paged_in && block.paged_in <= B },
    { "active-at-either", at_a || at_b },
    { "active-at-one", at_a != at_b },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (definitions); i++)
    if (g_str_equal (definitions[i].rule, rule))
      return definitions[i].holds;
  g_assert_not_reached ();
}

static int
draw_from (GRand *rand, int first)
{
  int tick = first < DURATION ? g_rand_int_range (rand, first, DURATION + 8) : NEVER;

  return tick < DURATION ? tick / 2 * 2 : NEVER;
}

/* Ticks are at even times, so that markers fall both on ticks and between them. */
static TlSnapshot *
load_random_blocks (GRand *rand, Block *blocks)
{
  TlWriter *writer = tl_writer_new (START);

  for (guint i = 0; i < N_BLOCKS; i++)
    {
      blocks[i].allocated = g_rand_int_range (rand, 0, DURATION) / 2 * 2;
      blocks[i].freed = draw_from (rand, blocks[i].allocated);
      blocks[i].paged_out = draw_from (rand, 0);
      blocks[i].paged_in = draw_from (rand, blocks[i].paged_out);
    }
  for (int tick = 0; tick < DURATION; tick += 2)
    {
      LOG ("Memory.Marker", { START + tick });
      for (guint64 i = 0, address = PAGE + 64; i < N_BLOCKS; i++, address += PAGE)
        {
          if (blocks[i].allocated == tick)
            LOG ("Memory.AllocSystem", { address }, { 0 }, { i + 1 }, { 0 });
          if (blocks[i].paged_out == tick)
            LOG ("Memory.MemorySwapOp", { address }, { 0 }, { 100 }, { 0 });
          if (blocks[i].paged_in == tick)
            LOG ("Memory.MemorySwapOp", { address }, { 0 }, { 0 }, { 1 });
          if (blocks[i].freed == tick)
            LOG ("Memory.FreeSystem", { address }, { 0 });
        }
    }
  return tl_test_load (tl_writer_free_to_bytes (writer));
}

static void
check_rule (TlSnapshot *snapshot, const Block *blocks, const TlLifetimeRule *rule, const int *markers)
{
  g_autoptr (GString) options = g_string_new (NULL);
  g_autoptr (GString) sizes = g_string_new (NULL);
  g_autofree char *question = NULL;
  g_autofree char *sum = NULL;
  guint count = 0, bytes = 0;

  for (guint i = 0; i < rule->n_markers; i++)
    g_string_append_printf (options, " at=%dns", markers[i]);
  for (guint i = 0; i < N_BLOCKS; i++)
    if (holds (rule->alias != NULL ? rule->alias : rule->name, blocks[i], markers))
      {
        g_string_append_printf (sizes, "%u;", 8 * (i + 1));
        count++;
        bytes += 8 * (i + 1);
      }

  question = g_strdup_printf ("blocks sort=size:asc rule=%s%s", rule->name, options->str);
  tl_assert_answer (snapshot, question, "size", sizes->str);
  g_string_prepend (g_string_prepend (options, rule->alias != NULL ? rule->alias : rule->name),
                    "allocations rule=");
  sum = count > 0 ? g_strdup_printf ("%u,%u;", count, bytes) : g_strdup ("");
  tl_assert_answer (snapshot, options->str, "count bytes", sum);
}

static void
test_rules (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);

  for (guint round = 0; round < 40; round++)
    {
      Block blocks[N_BLOCKS];
      g_autoptr (TlSnapshot) snapshot = load_random_blocks (rand, blocks);
      int markers[TL_N_MARKERS];

      for (guint i = 0; i < TL_N_MARKERS; i++)
        markers[i] = (i > 0 ? markers[i - 1] : 0) + g_rand_int_range (rand, 0, 10);
      for (const TlLifetimeRule *rule = tl_lifetime_rules; rule->name != NULL; rule++)
        if (rule->condition == TL_CONDITION_NONE)
          check_rule (snapshot, blocks, rule, markers);
    }
}

static void
allocate_for (TlWriter *writer, const char *level, const char *asset, const char *event, guint64 address,
              guint size)
{
  tl_writer_enter (writer, TL_FIRST_THREAD);
  LOG ("Metadata.Level", TL_TEXT (level));
  tl_writer_enter (writer, TL_FIRST_THREAD);
  LOG ("Metadata.Asset", TL_TEXT (asset), TL_TEXT ("Mesh"), TL_TEXT ("/Game"));
  LOG (event, { address }, { 0 }, { size / 8 }, { 0 });
  tl_writer_leave (writer, TL_FIRST_THREAD);
  tl_writer_leave (writer, TL_FIRST_THREAD);
}

static void
test_groups (void)
{
  TlWriter *writer = tl_writer_new (START);
  g_autoptr (TlSnapshot) snapshot = NULL;

  allocate_for (writer, "Cave", "Rock", "Memory.AllocSystem", 0x1000, 80);
  allocate_for (writer, "Cave", "Bat", "Memory.AllocSystem", 0x2000, 160);
  LOG ("Memory.Marker", { START + 100 });
  allocate_for (writer, "Town", "Rock", "Memory.AllocSystem", 0x3000, 800);
  allocate_for (writer, "Town", "Sky", "Memory.AllocVideo", 0x1000, 8000);
  LOG ("Memory.FreeSystem", { 0x1000 }, { 0 });
  snapshot = tl_test_load (tl_writer_free_to_bytes (writer));

  tl_assert_answer (snapshot, "allocations by=metadata:level,asset rule=all heap=System*", "depth name bytes",
                    "0,Name=Town,800;1,Rock,800;0,Name=Cave,240;1,Bat,160;1,Rock,80;");
  tl_assert_answer (snapshot, "allocations by=heap,size", "depth name count",
                    "0,Video memory,1;1,4096-8191,1;0,System memory,2;1,512-1023,1;1,128-255,1;");
  tl_assert_answer (snapshot, "allocations by=asset rule=growth-and-decline at=50ns at=150ns",
                    "name bytes change_bytes", "Sky,8000,8000;Rock,880,720;");
}

static void
test_graphs (void)
{
  static const guint64 tags[] = { 7, 8 }, before[] = { 500, 300 }, after[] = { 400, 350 };
  TlWriter *writer = tl_writer_new (START);
  g_autoptr (TlSnapshot) snapshot = NULL;

  LOG ("Memory.HeapSpec", { 16 }, { 0 }, { 0 }, TL_TEXT ("Pool"));
  LOG ("LLM.TrackerSpec", { 1 }, TL_TEXT ("Default"));
  LOG ("LLM.TagsSpec", { 8 }, { 7 }, TL_TEXT ("Music"));
  LOG ("LLM.TagsSpec", { 7 }, { 0 }, TL_TEXT ("Audio"));
  LOG ("LLM.TagValue", { 1 }, { START + 10 }, TL_ARRAY (tags, sizeof tags), TL_ARRAY (before, sizeof before));
  LOG ("Memory.AllocSystem", { 0x10000 }, { 0 }, { 2000 }, { 0 });
  LOG ("Memory.HeapMarkAlloc", { 0x10000 }, { 0 }, { 1 }, { 16 });
  LOG ("Memory.AllocSystem", { 0x10000 }, { 0 }, { 10 }, { 0 });
  LOG ("Memory.MemorySwapOp", { 0x10008 }, { 0 }, { 1000 }, { 0 });
  LOG ("Memory.Marker", { START + 100 });
  LOG ("Memory.AllocVideo", { 0x10000 }, { 0 }, { 100 }, { 0 });
  LOG ("Memory.MemorySwapOp", { 0x10010 }, { 0 }, { 0 }, { 1 });
  LOG ("LLM.TagValue", { 1 }, { START + 110 }, TL_ARRAY (tags, sizeof tags), TL_ARRAY (after, sizeof after));
  snapshot = tl_test_load (tl_writer_free_to_bytes (writer));

  tl_assert_answer (
      snapshot, "memory-graphs from=50ns", "name kind start_bytes end_bytes",
      "Pool,heap,16000,16000;Swap,swap,4096,0;\"Swap, compressed\",swap,1000,0;Video memory,root-heap,0,800;"
      "Audio (Default),llm,500,400;Audio/Music (Default),llm,300,350;System memory,root-heap,80,80;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/rules", test_rules);
  g_test_add_func ("/memory/groups", test_groups);
  g_test_add_func ("/memory/graphs", test_graphs);
  return g_test_run ();
}
