/* tracelathe-symbol-fetcher FILE: downloads the URL on its first line of input. It is a program of its own
 * because loading libcurl would double the start-up time of the others.
 *
 * It prints "RECEIVED TOTAL" lines as it goes, and the reason last if it fails. */

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "symbols/fetcher/tl-fetcher-status.h"

#define PATIENCE_SECONDS 15L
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

static TlFetcherStatus
fetch (const char *url, FILE *file)
{
  char reason[CURL_ERROR_SIZE] = "";
  CURL *curl = curl_easy_init ();
  long response = 0;
  CURLcode result;

  curl_easy_setopt (curl, CURLOPT_URL, url);
  curl_easy_setopt (curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt (curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt (curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
  curl_easy_setopt (curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt (curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt (curl, CURLOPT_USERAGENT, "Tracelathe/" PACKAGE_VERSION);
  curl_easy_setopt (curl, CURLOPT_CONNECTTIMEOUT, PATIENCE_SECONDS);
  curl_easy_setopt (curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt (curl, CURLOPT_LOW_SPEED_TIME, PATIENCE_SECONDS);
  curl_easy_setopt (curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt (curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt (curl, CURLOPT_ERRORBUFFER, reason);
  curl_easy_setopt (curl, CURLOPT_WRITEDATA, file);

  result = curl_easy_perform (curl);
  curl_easy_getinfo (curl, CURLINFO_RESPONSE_CODE, &response);
  curl_easy_cleanup (curl);

  if (result == CURLE_OK)
    return TL_FETCHER_DONE;
  if (result == CURLE_HTTP_RETURNED_ERROR && (response == 404 || response == 400))
    return TL_FETCHER_ABSENT;
  return fail (result == CURLE_OPERATION_TIMEDOUT || result == CURLE_COULDNT_CONNECT
                       || result == CURLE_COULDNT_RESOLVE_HOST
                   ? TL_FETCHER_UNREACHABLE
                   : TL_FETCHER_FAILED,
               *reason != '\0' ? reason : curl_easy_strerror (result));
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
