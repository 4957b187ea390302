/* Decodes the CTF trace in a folder, and writes its events in time order. See tl-ctf-wire.h. */

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/system/tl-cache.h"
#include "base/system/tl-subprocess.h"
#include "readers/ctf/worker/tl-ctf-salvage.h"
#include "readers/ctf/worker/tl-ctf-writer.h"

static const bt_plugin *ctf, *utils;

static bt_graph_simple_sink_component_consume_func_status
consume (bt_message_iterator *iterator, void *writer)
{
  bt_message_array_const messages;
  uint64_t count = 0;
  bt_message_iterator_next_status status = bt_message_iterator_next (iterator, &messages, &count);

  for (uint64_t i = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK && i < count; i++)
    {
      tl_ctf_writer_add (writer, messages[i]);
      bt_message_put_ref (messages[i]);
    }
  /* The two enumerations have the same values. */
  return (bt_graph_simple_sink_component_consume_func_status) status;
}

static const bt_plugin *
find_plugin (const char *name)
{
  const bt_plugin *plugin = NULL;

  bt_plugin_find (name, BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin);
  return plugin;
}

/* Returns a graph with only its source, or NULL with the thread's error set. */
static bt_graph *
open_graph (const char *folder, const bt_component_source **source)
{
  /* Version 1 of the library's messages, which CTF 2 needs, came with its release 2.1. */
  bt_graph *graph = bt_graph_create (bt_get_maximal_mip_version ());
  bt_value *parameters = bt_value_map_create (), *inputs;

  bt_value_map_insert_empty_array_entry (parameters, "inputs", &inputs);
  bt_value_array_append_string_element (inputs, folder);
  if (bt_graph_add_source_component (graph, bt_plugin_borrow_source_component_class_by_name_const (ctf, "fs"),
                                     "source", parameters, BT_LOGGING_LEVEL_NONE, source)
      != 0)
    BT_GRAPH_PUT_REF_AND_RESET (graph);
  bt_value_put_ref (parameters);
  return graph;
}

static gboolean
accepts (const char *folder)
{
  bt_graph *graph = open_graph (folder, NULL);
  gboolean is_open = graph != NULL;

  bt_current_thread_clear_error ();
  bt_graph_put_ref (graph);
  return is_open;
}

static gboolean
run_graph (bt_graph *graph, const bt_component_source *source, TlCtfWriter *writer)
{
  const bt_component_filter *muxer;
  const bt_component_sink *sink;

  if (bt_graph_add_filter_component (graph,
                                     bt_plugin_borrow_filter_component_class_by_name_const (utils, "muxer"),
                                     "muxer", NULL, BT_LOGGING_LEVEL_NONE, &muxer)
          != 0
      || bt_graph_add_simple_sink_component (graph, "sink", NULL, consume, NULL, writer, &sink) != 0)
    return FALSE;
  for (uint64_t i = 0; i < bt_component_source_get_output_port_count (source); i++)
    if (bt_graph_connect_ports (graph, bt_component_source_borrow_output_port_by_index_const (source, i),
                                bt_component_filter_borrow_input_port_by_index_const (muxer, i), NULL)
        != 0)
      return FALSE;
  return bt_graph_connect_ports (graph, bt_component_filter_borrow_output_port_by_index_const (muxer, 0),
                                 bt_component_sink_borrow_input_port_by_index_const (sink, 0), NULL)
             == 0
         && bt_graph_run (graph) == BT_GRAPH_RUN_STATUS_OK;
}

static const char *
take_failure (void)
{
  const bt_error *error = bt_current_thread_take_error ();

  return error != NULL && bt_error_get_cause_count (error) > 0
             ? bt_error_cause_get_message (bt_error_borrow_cause_by_index (error, 0))
             : "the decoder failed";
}

/* Returns why it failed, or NULL. */
static const char *
decode (const char *folder, TlCtfWriter *writer)
{
  const bt_component_source *source;
  gboolean has_strays = tl_ctf_folder_has_strays (folder);
  bt_graph *graph = has_strays ? NULL : open_graph (folder, &source);
  const char *failure = NULL;
  g_autofree char *salvaged = NULL;
  guint n_cut = 0;

  if (graph == NULL)
    {
      bt_current_thread_clear_error ();
      salvaged = tl_ctf_salvage (folder, accepts, &n_cut);
      graph = open_graph (salvaged != NULL ? salvaged : folder, &source);
      failure = graph == NULL ? take_failure () : NULL;
    }
  if (graph != NULL)
    {
      tl_ctf_writer_count (writer, TL_CTF_CUT, n_cut);
      failure = run_graph (graph, source, writer) ? NULL : take_failure ();
    }
  if (salvaged != NULL)
    tl_cache_delete (salvaged);
  return failure;
}

int
main (int argc, char **argv)
{
  TlCtfWriter *writer = tl_ctf_writer_new ();
  struct rlimit files;

  if (argc != 2)
    _exit (2);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  tl_subprocess_begin_step ();
  /* Every stream's file is open at once. */
  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });

  tl_ctf_writer_finish (writer, (ctf = find_plugin ("ctf")) != NULL && (utils = find_plugin ("utils")) != NULL
                                    ? decode (argv[1], writer)
                                    : "the plugins of babeltrace2 are missing");
  /* Taking the graph apart would only cost time. */
  _exit (0);
}
