/*
 * There are two programs. `cebatch` is lean, so that it starts in a millisecond; `cebatch-full`
 * also links libxml2, libcurl, OpenSSL and libvomsapi. A source file that includes this header is
 * compiled once for each, and in the lean one FULL_ONLY(address) is NULL: a caller that finds NULL
 * hands its arguments to the full program. Any other path to those libraries fails the lean link.
 */
#pragma once

#ifdef CEBATCH_FULL
#define FULL_ONLY(address) (address)
#else
#define FULL_ONLY(address) NULL
#endif
