#include "base/text/tl-names.h"

#include <string.h>

#include "base/text/tl-text.h"

/* libiberty.h would otherwise declare a basename() that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

#define LONGEST_MANGLED 4096
#define LONGEST_DEMANGLED 65536

#define LONGEST_WHOLE_NAME 40
#define LONGEST_WHOLE_PATH 32
#define LONGEST_HINT 24
#define ANONYMOUS "(anonymous namespace)::"
#define OPERATOR "operator"
#define RUST_HASH_DIGITS 16

static gboolean
is_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || (guchar) c >= 0x80;
}

/* The length of a name such as "operator<<" or "operator new[]" at @at, or 0. Its signs are no brackets. */
static gsize
measure_operator (const char *name, const char *at)
{
  const char *end;

  if (!g_str_has_prefix (at, OPERATOR) || (at > name && is_word (at[-1])) || is_word (at[strlen (OPERATOR)]))
    return 0;

  end = at + strlen (OPERATOR);
  if (g_str_has_prefix (end, "()"))
    return end + 2 - at;
  end += *end == ' ' ? strcspn (end, "(<") : strspn (end, "<>=!+-*/%&|^~[],");
  return end + (end[0] == ' ' && end[1] == '<') - at;
}

/* The end of the brackets that open at @at, or NULL if they never close. */
static const char *
skip_brackets (const char *name, const char *at)
{
  guint n_angles = 0, n_others = 0;

  for (; *at != '\0'; at++)
    {
      at += MAX (measure_operator (name, at), 1) - 1;
      if (strchr ("({", *at) != NULL)
        n_others++;
      else if (strchr (")}", *at) != NULL)
        n_others -= n_others > 0;
      /* Within parentheses, these may be comparisons. */
      else if (n_others == 0 && *at == '<')
        n_angles++;
      else if (n_others == 0 && *at == '>' && at[-1] != '-')
        n_angles--;
      if (n_angles + n_others == 0)
        return at + 1;
    }

  return NULL;
}

static gboolean
is_rust_hash (const char *at)
{
  return g_str_has_prefix (at, "::h") && strspn (at + 3, "0123456789abcdef") == RUST_HASH_DIGITS
         && at[3 + RUST_HASH_DIGITS] == '\0';
}

/* Rust calls a trait's method "<Type<T> as Trait>::method". The type says more than the trait. */
static void
append_rust_type (GString *out, const char *start, const char *end)
{
  const char *trait = g_strrstr_len (start, end - start, " as ");
  const char *arguments = memchr (start, '<', end - start);

  end = trait != NULL ? trait : end;
  if (arguments != NULL && arguments > start && arguments < end)
    g_string_append (g_string_append_len (out, start, arguments - start), "<…>");
  else
    g_string_append_len (out, start, end - start);
}

/* Returns NULL if @name is not that of a function. */
static char *
dup_outline (const char *name)
{
  g_autoptr (GString) out = g_string_new (NULL);
  gboolean has_parameters = FALSE;

  for (const char *at = name, *end; *at != '\0' && !is_rust_hash (at); at = end)
    if (g_str_has_prefix (at, ANONYMOUS))
      end = at + strlen (ANONYMOUS);
    else if ((end = at + measure_operator (name, at)) > at)
      g_string_append_len (out, at, end - at);
    else if (strchr ("<({", *at) == NULL)
      {
        end = at + 1;
        /* What comes before a space is the return type, and what follows the parameters is a qualifier. */
        if (*at == ' ' && !has_parameters && (is_word (*end) || g_str_has_prefix (end, ANONYMOUS)))
          g_string_truncate (out, 0);
        else
          g_string_append_c (out, *at);
      }
    else if ((end = skip_brackets (name, at)) == NULL)
      return NULL;
    else if (at == name && *at == '<')
      append_rust_type (out, at + 1, end - 1);
    else if (*at == '{' && g_str_has_prefix (at, "{lambda("))
      g_string_append_len (g_string_append (out, "{lambda"), skip_brackets (name, strchr (at, '(')),
                           end - skip_brackets (name, strchr (at, '(')));
    else if (*at == '{' || end - at == 2)
      {
        has_parameters |= *at == '(';
        g_string_append_len (out, at, end - at);
      }
    else
      {
        has_parameters |= *at == '(' && at > name && at[-1] != ' ';
        g_string_append (out, *at == '<' ? "<…>" : "(…)");
      }

  return g_string_free (g_steal_pointer (&out), FALSE);
}

/* Sentences, such as the names of some timers, have spaces too. Only code has brackets right after a word. */
static gboolean
looks_like_code (const char *name)
{
  const char *bracket = strpbrk (name, "<(");
  const char *space = strchr (name, ' ');

  if (space == NULL || (bracket != NULL && bracket < space))
    return strstr (name, "::") != NULL
           || (bracket != NULL && (*bracket == '<' || g_str_has_suffix (name, ")")));

  return bracket != NULL
         && (is_word (bracket[-1]) || g_str_has_prefix (bracket, ANONYMOUS)
             || strstr (name, OPERATOR) != NULL)
         && (g_str_has_prefix (name, "void ") || (strstr (name, "::") != NULL && strchr (name, '(') != NULL));
}

typedef struct
{
  GString *text;
  jmp_buf too_long;
} Demangling;

static void
append_piece (const char *piece, size_t size, void *data)
{
  Demangling *demangling = data;

  /* Back-references let a short name stand for gigabytes. The demangler keeps all its state on the stack. */
  if (g_string_append_len (demangling->text, piece, (gssize) size)->len > LONGEST_DEMANGLED)
    longjmp (demangling->too_long, 1);
}

char *
tl_name_demangle (const char *name)
{
  Demangling demangling = { NULL };

  if (!g_str_has_prefix (name, "_Z") || strnlen (name, LONGEST_MANGLED) == LONGEST_MANGLED)
    return NULL;

  demangling.text = g_string_new (NULL);
  if (setjmp (demangling.too_long) != 0)
    return g_string_free (demangling.text, TRUE);
  return g_string_free (demangling.text,
                        !cplus_demangle_v3_callback (name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                                     append_piece, &demangling));
}

char *
tl_name_shorten (const char *name)
{
  g_autofree char *demangled = tl_name_demangle (name);
  const char *whole = demangled != NULL ? demangled : name;
  char *outline = strlen (whole) > LONGEST_WHOLE_NAME && looks_like_code (whole) ? dup_outline (whole) : NULL;

  return outline != NULL ? outline : g_strdup (whole);
}

typedef struct
{
  const char *whole;
  char *brief;
} Name;

static int
compare_names (gconstpointer first, gconstpointer second)
{
  const Name *a = first, *b = second;
  int order = strcmp (a->brief, b->brief);

  return order != 0 ? order : strcmp (a->whole, b->whole);
}

static void
clear_name (gpointer name)
{
  g_free (((Name *) name)->brief);
}

/* Where @name first differs from @other, or -1 if nobody could take one for the other. */
static gssize
find_difference (const Name *name, const Name *other)
{
  gssize length = 0;

  if (!g_str_equal (name->brief, other->brief) || g_str_equal (name->whole, other->whole))
    return -1;
  while (name->whole[length] == other->whole[length])
    length++;
  return length;
}

static char *
dup_with_hint (const Name *name, gssize difference)
{
  const char *start = name->whole + difference;
  g_autofree char *word = NULL;
  g_autofree char *hint = NULL;

  while (start > name->whole && is_word (start[-1]))
    start--;
  word = g_strndup (start, MAX (strcspn (start, ",<>()"), 1));
  hint = tl_text_dup_excerpt (g_strstrip (word), LONGEST_HINT);
  return is_word (*hint) ? g_strdup_printf ("%s [%s]", name->brief, hint) : g_strdup (name->brief);
}

GHashTable *
tl_names_tell_apart (GPtrArray *names)
{
  GHashTable *result = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (Name));

  g_array_set_clear_func (sorted, clear_name);
  for (guint i = 0; i < names->len; i++)
    if (strlen (names->pdata[i]) > LONGEST_WHOLE_NAME && g_hash_table_add (seen, names->pdata[i]))
      g_array_append_vals (sorted, &(Name){ names->pdata[i], tl_name_shorten (names->pdata[i]) }, 1);
  g_array_sort (sorted, compare_names);

  for (guint i = 0; i < sorted->len; i++)
    {
      const Name *name = &g_array_index (sorted, Name, i);
      gssize before = i > 0 ? find_difference (name, name - 1) : -1;
      gssize after = i + 1 < sorted->len ? find_difference (name, name + 1) : -1;
      char *text;
      guint n_uses;

      if (MAX (before, after) < 0)
        continue;

      /* Two names may differ from their neighbours by the same word, and then they are numbered too. */
      text = dup_with_hint (name, MAX (before, after));
      n_uses = GPOINTER_TO_UINT (g_hash_table_lookup (uses, text)) + 1;
      g_hash_table_insert (result, g_strdup (name->whole),
                           n_uses > 1 ? g_strdup_printf ("%s #%u", text, n_uses) : g_strdup (text));
      g_hash_table_insert (uses, text, GUINT_TO_POINTER (n_uses));
    }

  return result;
}

char *
tl_name_dup_last_part (const char *short_name)
{
  const char *start = short_name;
  gsize length;

  for (const char *at = short_name; (at = strstr (at, "::")) != NULL; at += 2)
    start = at[2] == '{' || at[2] == '<' || g_str_has_prefix (at + 2, OPERATOR "()") ? start : at + 2;

  length = measure_operator (short_name, start);
  return start > short_name ? g_strndup (start, length > 0 ? length : strcspn (start, "<("))
                            : g_strdup (short_name);
}

char *
tl_path_shorten (const char *path)
{
  const char *last = tl_text_get_basename (path);
  const char *first = path + strspn (path, "./\\");
  const char *first_end = first + strcspn (first, "/\\");

  if (strlen (path) <= LONGEST_WHOLE_PATH || first_end + 1 >= last)
    return g_strdup (path);

  return g_strdup_printf ("%.*s…%s", (int) (first_end + 1 - path), path, last - 1);
}
