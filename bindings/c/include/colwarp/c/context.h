/* A context is a backend with one stream and its memory. */
#pragma once

#include "colwarp/c/base.h"

COLWARP_C_BEGIN

/* The backends that are usable here, best first. The caller frees the list with colwarp_free. */
colwarp_status colwarp_backends(char*** names, size_t* count);

/* `backend` may be NULL for the best one here. */
colwarp_status colwarp_context_open(const char* backend, colwarp_context** context);
/* On the caller's cudaStream_t or hipStream_t, which outlives the context and its results. */
colwarp_status colwarp_context_open_on_stream(const char* backend, int device, void* stream,
                                              colwarp_context** context);

/* Start from zeros. */
typedef struct colwarp_context_options {
  int32_t has_device;  /* 0 for the calling thread's current device */
  int32_t device;      /* read only if has_device is not 0 */
  void* stream;        /* NULL for one of its own */
  int64_t piece_bytes; /* for host data that is larger than the card; 0 for the default */
  /* Both or neither, with the contract of colwarp/allocator.hpp. `allocate` returns NULL if there is no room.
   */
  void* (*allocate)(void* owner, int64_t bytes, void* stream);
  void (*deallocate)(void* owner, void* memory, int64_t bytes, void* stream);
  /* May be NULL. Called once, on any thread, when the context and its results are gone or it fails to open.
   */
  void (*release)(void* owner);
  void* owner;
  int32_t verify; /* not 0 to repeat each call on the reference, and compare */
  int64_t reserved[8];
} colwarp_context_options;

colwarp_status colwarp_context_open_with(const char* backend, const colwarp_context_options* options,
                                         colwarp_context** context);

const char* colwarp_context_backend(const colwarp_context* context);
/* The caller frees it with colwarp_free. */
colwarp_status colwarp_context_device_name(const colwarp_context* context, char** name);
colwarp_status colwarp_context_device_count(const colwarp_context* context, int* count);
/* The cudaStream_t or hipStream_t that calls are ordered on, and NULL on the host. */
colwarp_status colwarp_context_stream(const colwarp_context* context, void** stream);
/* Makes later calls wait for a cudaEvent_t or hipEvent_t. The host does not wait. */
colwarp_status colwarp_context_wait_for_event(const colwarp_context* context, void* event);
/* Waits for the context's work. Like every function that waits, it returns, once, an error in the data of
 * this thread's calls whose results were all released unread. */
colwarp_status colwarp_context_wait(const colwarp_context* context);
/* The bytes of results and scratch that are allocated now, and the most that have been. */
colwarp_status colwarp_context_memory(const colwarp_context* context, int64_t* bytes, int64_t* peak_bytes);
colwarp_status colwarp_context_reset_peak_memory(const colwarp_context* context);
/* Waits, and gives back the memory that is only kept for later calls. */
colwarp_status colwarp_context_release_memory(const colwarp_context* context);
void colwarp_context_release(colwarp_context* context);

COLWARP_C_END
