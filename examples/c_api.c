/* The C API: an Arrow array goes in, and its exact sum and its rolling maximum come out. */
#include <colwarp/colwarp.h>
#include <stdio.h>
#include <stdlib.h>

static void check(colwarp_status status) {
  if (status == COLWARP_OK) return;
  fprintf(stderr, "%s\n", colwarp_last_error());
  exit(EXIT_FAILURE);
}

/* The buffers are static, so there is nothing to free. */
static void release_array(struct ArrowArray* array) { array->release = NULL; }
static void release_schema(struct ArrowSchema* schema) { schema->release = NULL; }

int main(void) {
  static const double readings[] = {1e100, 1.0, -1e100, 4.0, 2.0};
  static const void* buffers[] = {NULL, readings};
  const struct ArrowSchema float64 = {.format = "g", .release = release_schema};
  struct ArrowDeviceArray input = {
      .array = {.length = 5, .n_buffers = 2, .buffers = buffers, .release = release_array},
      .device_id = -1,
      .device_type = ARROW_DEVICE_CPU};

  colwarp_context* context = NULL;
  colwarp_column* values = NULL;
  check(colwarp_context_open(NULL, &context));
  check(colwarp_column_import(context, &float64, &input, &values));

  colwarp_scalar sum;
  check(colwarp_reduce(context, values, colwarp_default_aggregate("sum"), 0, &sum));
  printf("colwarp %s on %s\nsum: %g\n", colwarp_version(), colwarp_context_backend(context),
         sum.value.as_float);

  const colwarp_window last_two = colwarp_default_window(2);
  colwarp_column* highs = NULL;
  struct ArrowSchema schema;
  struct ArrowArray output;
  check(colwarp_rolling(context, values, colwarp_default_aggregate("max"), &last_two, 0, &highs));
  check(colwarp_column_export_to_host(context, highs, &schema, &output));
  printf("highs:");
  for (int64_t row = 0; row < output.length; ++row)
    printf(" %g", ((const double*)output.buffers[1])[output.offset + row]);
  printf("\n");

  output.release(&output);
  schema.release(&schema);
  colwarp_column_release(highs);
  colwarp_column_release(values);
  colwarp_context_release(context);
  return EXIT_SUCCESS;
}
