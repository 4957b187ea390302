/* What the CTF worker writes to its standard output: messages of a 32-bit size, a type byte and a body.
 *
 * libbabeltrace2 aborts on some damaged traces, so it runs in a process of its own. Numbers are
 * little-endian, and text ends with a NUL. */

#pragma once

#define TL_CTF_MAX_FIELDS 250

typedef enum
{
  TL_CTF_ENVIRONMENT, /* a name and its value, as text */
  TL_CTF_CLASS,       /* a name, and each field's TlCtfType byte and name; classes count from 0 */
  TL_CTF_EVENT,       /* a 32-bit class, the 64-bit time, the raw clock value, and each field's value */
  TL_CTF_DISCARDED,   /* a 64-bit count */
  TL_CTF_FAILURE,     /* the cause, as text */
  TL_CTF_DONE,
  TL_CTF_CUT,         /* a 64-bit count of streams that have lost their end */
  TL_CTF_OVERWRITTEN, /* a 64-bit count of packets */
  TL_CTF_SHORTENED,   /* a 64-bit count of fields that are past a limit */
} TlCtfMessage;

/* All but text take 64 bits. */
typedef enum
{
  TL_CTF_INTEGER,
  TL_CTF_ADDRESS,
  TL_CTF_TEXT
} TlCtfType;
