/* tracelathe-symbol-fetcher FILE: downloads the URL on its first line of input. It is a program of its own
 * because loading libcurl would double the start-up time of the others.
 *
 * It prints "RECEIVED TOTAL" lines as it goes, and the reason last if it fails. */

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "symbols/fetcher/tl-fetcher-status.h"

#define CONNECT_SECONDS 15L

/* As in elfutils, whose variables change them. A debuginfod server may unpack a whole package before it
 * answers. */
#define DEFAULT_PATIENCE_SECONDS 90L
#define DEFAULT_RETRIES 2L

#define LONGEST_PAUSE_SECONDS 5
#define MAX_REDIRECTS 5L
#define MAX_SIZE ((curl_off_t) 32 << 30)

static int
on_progress (void *unused, curl_off_t total, curl_off_t received, curl_off_t unused_total,
             curl_off_t unused_sent)
{
  /* When the program has gone, so has the pipe. */
  return printf ("%" CURL_FORMAT_CURL_OFF_T " %" CURL_FORMAT_CURL_OFF_T "\n", received, total) < 0
         || fflush (stdout) != 0 || received > MAX_SIZE;
}

static TlFetcherStatus
fail (TlFetcherStatus status, const char *reason)
{
  puts (reason);
  return status;
}

static long
read_setting (const char *variable, long fallback)
{
  const char *text = getenv (variable);

  return text != NULL && *text != '\0' ? strtol (text, NULL, 10) : fallback;
}

static TlFetcherStatus
classify (CURLcode result, long response)
{
  switch (result)
    {
    case CURLE_OK:
      return TL_FETCHER_DONE;
    case CURLE_HTTP_RETURNED_ERROR:
      if (response == 404 || response == 400)
        return TL_FETCHER_ABSENT;
      return response == 408 || response == 429 || response >= 500 ? TL_FETCHER_UNAVAILABLE
                                                                   : TL_FETCHER_FAILED;
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
      return TL_FETCHER_UNREACHABLE;
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2_STREAM:
      return TL_FETCHER_UNAVAILABLE;
    default:
      return TL_FETCHER_FAILED;
    }
}

static void
pause_before_retry (CURL *curl)
{
  curl_off_t seconds = 0;

  curl_easy_getinfo (curl, CURLINFO_RETRY_AFTER, &seconds);
  if (seconds > 0)
    sleep (seconds < LONGEST_PAUSE_SECONDS ? (unsigned) seconds : LONGEST_PAUSE_SECONDS);
  else
    usleep (200000);
}

static TlFetcherStatus
fetch (const char *url, FILE *file)
{
  long patience = read_setting ("DEBUGINFOD_TIMEOUT", DEFAULT_PATIENCE_SECONDS);
  char reason[CURL_ERROR_SIZE] = "";
  CURL *curl = curl_easy_init ();
  TlFetcherStatus status;
  CURLcode result;

  curl_easy_setopt (curl, CURLOPT_URL, url);
  curl_easy_setopt (curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt (curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt (curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
  curl_easy_setopt (curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt (curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt (curl, CURLOPT_USERAGENT, "Tracelathe/" PACKAGE_VERSION);
  curl_easy_setopt (curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
  curl_easy_setopt (curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt (curl, CURLOPT_LOW_SPEED_TIME, patience > 0 ? patience : 0L);
  curl_easy_setopt (curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt (curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt (curl, CURLOPT_ERRORBUFFER, reason);
  curl_easy_setopt (curl, CURLOPT_WRITEDATA, file);

  for (long n_retries = read_setting ("DEBUGINFOD_RETRY_LIMIT", DEFAULT_RETRIES);; n_retries--)
    {
      long response = 0;

      result = curl_easy_perform (curl);
      curl_easy_getinfo (curl, CURLINFO_RESPONSE_CODE, &response);
      status = classify (result, response);
      if (status != TL_FETCHER_UNAVAILABLE || n_retries <= 0 || fseek (file, 0, SEEK_SET) != 0
          || ftruncate (fileno (file), 0) != 0)
        break;
      pause_before_retry (curl);
    }
  curl_easy_cleanup (curl);

  if (status == TL_FETCHER_DONE || status == TL_FETCHER_ABSENT)
    return status;
  return fail (status, *reason != '\0' ? reason : curl_easy_strerror (result));
}

int
main (int argc, char **argv)
{
  /* A URL can hold a password, which an argument would show to every user of the machine. */
  char url[8192];
  TlFetcherStatus status;
  FILE *file;

  if (argc != 2 || fgets (url, sizeof url, stdin) == NULL)
    return fail (TL_FETCHER_FAILED, "Usage: tracelathe-symbol-fetcher FILE <URL");
  if ((file = fopen (argv[1], "wb")) == NULL)
    return fail (TL_FETCHER_FAILED, strerror (errno));

  url[strcspn (url, "\n")] = '\0';
  status = fetch (url, file);
  if (fclose (file) != 0 && status == TL_FETCHER_DONE)
    status = fail (TL_FETCHER_FAILED, strerror (errno));

  /* The program may have quit, and cannot then clean up. */
  if (status != TL_FETCHER_DONE)
    remove (argv[1]);
  return status;
}
