// Calls are ordered on the context's stream, and wait neither for it nor for the default one.
#include <cuda_runtime_api.h>

#include <chrono>
#include <future>
#include <thread>

#include "colwarp/arrow.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/catalogue.hpp"
#include "tests/support/placement.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

using namespace std::chrono_literals;

// Holds up a stream until it is opened, or else until its patience ends, so that no failure hangs.
class gate {
 public:
  gate(cudaStream_t stream, std::chrono::milliseconds patience) : stream_(stream), patience_(patience) {
    EXPECT_EQ(cudaLaunchHostFunc(stream, hold, this), cudaSuccess);
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() {
    opening_.set_value();
    cudaStreamSynchronize(stream_);
  }

  bool is_shut() const { return !has_given_up_; }

 private:
  static void hold(void* self) {
    auto& held = *static_cast<gate*>(self);
    held.has_given_up_ = held.opened_.wait_for(held.patience_) == std::future_status::timeout;
  }

  cudaStream_t stream_;
  std::chrono::milliseconds patience_;
  std::promise<void> opening_;
  std::future<void> opened_ = opening_.get_future();
  std::atomic<bool> has_given_up_ = false;
};

// Device memory that the library knows only by its address. It holds zeros until `produce` fills it.
class late_inputs {
 public:
  late_inputs(const context& on, const table& host) {
    for (const column& each : host) {
      columns.push_back(with_buffers_moved(copy(context::open("reference"), each), [&](const column& bytes) {
        return buffers_
            .emplace_back(buffer{on.upload(bytes).wait(), on.allocate(type_id::uint8, bytes.size()).wait()})
            .twin;
      }));
    }
  }

  void clear(cudaStream_t stream) const {
    for (const buffer& each : buffers_)
      EXPECT_EQ(cudaMemsetAsync(each.address(), 0, each.twin.size(), stream), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  }
  void produce(cudaStream_t stream) const {
    for (const buffer& each : buffers_) {
      EXPECT_EQ(cudaMemcpyAsync(each.address(), each.source.row_address(0), each.twin.size(),
                                cudaMemcpyDeviceToDevice, stream),
                cudaSuccess);
    }
  }

  table columns;

 private:
  struct buffer {
    column source, twin;

    void* address() const { return const_cast<void*>(twin.parts().values); }
  };
  std::vector<buffer> buffers_;
};

class Streams : public backend_test {
 protected:
  static constexpr auto patience = 1000ms;

  void SetUp() override {
    backend_test::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    ASSERT_EQ(cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cudaEventCreateWithFlags(&produced, cudaEventDisableTiming), cudaSuccess);
    on = context::open(GetParam(), {.verify = false});
  }
  void TearDown() override {
    on = oracle;
    if (produced != nullptr) cudaEventDestroy(produced);
    if (producer != nullptr) cudaStreamDestroy(producer);
  }

  // Stops at the third failure, since each may take a gate's whole patience.
  void for_each_operation(
      const std::function<AssertionResult(const operation&, const table&, late_inputs&)>& test) {
    int failures = 0;
    for (const operation& each : catalogue(random)) {
      const table expected = each.expected();
      late_inputs inputs(on, each.inputs);
      inputs.produce(producer);
      ASSERT_EQ(cudaStreamSynchronize(producer), cudaSuccess);
      // A first call may wait for the whole card, to load kernels and pin host memory.
      ASSERT_TRUE(each.gives(expected, [&] { return each.call({on, inputs.columns}).read(); }));
      on.wait();
      const AssertionResult result = test(each, expected, inputs);
      EXPECT_TRUE(result);
      if (!result && ++failures == 3) return;
    }
  }

  // `hand_over` gives the inputs to the context, after their producer has recorded `produced`.
  void follow_a_late_producer(const std::function<table(const table&)>& hand_over) {
    for_each_operation([&](const operation& each, const table& expected, late_inputs& inputs) {
      inputs.clear(producer);
      std::optional<gate> late(std::in_place, producer, each.may_wait ? 10ms : patience);
      inputs.produce(producer);
      EXPECT_EQ(cudaEventRecord(produced, producer), cudaSuccess);
      bool has_waited = false;
      AssertionResult result = each.gives(expected, [&] {
        const outcome queued = each.call({on, hand_over(inputs.columns)});
        has_waited = !late->is_shut();
        std::this_thread::sleep_for(1ms);  // for any work that is out of order to read the zeros
        late.reset();
        return queued.read();
      });
      on.wait();
      return has_waited && !each.may_wait ? testing::AssertionFailure() << each.name << " waited" : result;
    });
  }

  // As a producer of Arrow arrays hands them over.
  column imported(const column& rows) {
    // Its import would wait, to check it.
    if (rows.type().has_children()) {
      on.wait_for_event(produced);
      return rows;
    }
    const column_parts& parts = rows.parts();
    const data_type flat = parts.type.is_matrix() ? data_type::opaque(parts.type.row_bytes()) : parts.type;
    ArrowSchema schema;
    export_arrow(flat, &schema);
    const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);
    ArrowDeviceArray array{};
    array.array.length = parts.size;
    array.array.null_count = parts.null_count;
    array.array.offset = parts.offset;
    array.array.n_buffers = 2;
    array.array.buffers = new const void*[2]{parts.validity, parts.values};
    array.array.release = [](ArrowArray* self) {
      delete[] self->buffers;
      self->release = nullptr;
    };
    array.device_type = ARROW_DEVICE_CUDA;
    array.device_id = parts.where.device;
    array.sync_event = static_cast<void*>(&produced);
    return import_arrow(on, schema, &array).as(parts.type);
  }

  cudaStream_t producer = nullptr;
  cudaEvent_t produced = nullptr;
};
COLWARP_TEST_ON(Streams, "cuda");

TEST_P(Streams, CallsFollowTheCallersStream) {
  on = context::open(GetParam(), {.stream = static_cast<void*>(producer), .verify = false});
  follow_a_late_producer([](const table& inputs) { return inputs; });
}

TEST_P(Streams, CallsFollowAnEvent) {
  follow_a_late_producer([&](const table& inputs) {
    on.wait_for_event(produced);
    return inputs;
  });
}

TEST_P(Streams, CallsFollowTheEventOfAnArrowArray) {
  follow_a_late_producer([&](table inputs) {
    for (column& each : inputs) each = imported(each);
    return inputs;
  });
}

TEST_P(Streams, EveryReaderOfAnArrowArrayFollowsItsEvent) {
  const column host = make({type_id::int32, 1000, spread::uniform, nulls::half});
  const context other = context::open(GetParam());
  const late_inputs inputs(on, {host});
  for (int round = 0; round < 4; ++round) {
    inputs.clear(producer);
    const gate late(producer, 20ms);
    inputs.produce(producer);
    ASSERT_EQ(cudaEventRecord(produced, producer), cudaSuccess);
    const column rows = imported(inputs.columns[0]);
    EXPECT_TRUE(same(round % 2 == 0 ? rows : copy(other, rows), host)) << round;
  }
}

TEST_P(Streams, TheChecksOfAnArrowArrayFollowItsEvent) {
  const data_type record = data_type::structure({{"name", type_id::string}, {"note", type_id::string_view}});
  const column host = random_of_any_type(random, record, 1000, nulls::half);
  const late_inputs inputs(on, {host});
  inputs.produce(producer);
  ASSERT_EQ(cudaStreamSynchronize(producer), cudaSuccess);
  ArrowSchema schema;
  ArrowDeviceArray array;
  export_arrow(on, inputs.columns[0], &schema, &array);
  const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);

  inputs.clear(producer);
  const gate late(producer, 20ms);
  inputs.produce(producer);
  ASSERT_EQ(cudaEventRecord(produced, producer), cudaSuccess);
  array.sync_event = static_cast<void*>(&produced);
  EXPECT_TRUE(same(import_arrow(on, schema, &array), host));
}

// A kernel brings up to 8,192 bytes. The host watches for those at first, and then asks the runtime.
TEST_P(Streams, SmallDownloadsFollowTheStream) {
  on = context::open(GetParam(), {.stream = static_cast<void*>(producer), .verify = false});
  const column host = make({type_id::uint8, 8200, spread::uniform, nulls::none});
  const late_inputs inputs(on, {host});
  for (const auto delay : {0ms, 5ms}) {
    for (const int64_t size : {1, 3, 4, 5, 1027, 8192, 8193}) {
      inputs.clear(producer);
      const gate late(producer, delay);
      inputs.produce(producer);
      const int64_t first = random.between(0, 7);
      EXPECT_TRUE(same(copy(on, inputs.columns[0].slice(first, size)), host.slice(first, size))) << size;
    }
  }
}

TEST_P(Streams, NothingUsesOrWaitsForTheDefaultStream) {
  for_each_operation([&](const operation& each, const table& expected, late_inputs& inputs) {
    for (const table& placed : {inputs.columns, each.inputs}) {
      const auto run = [&] { return each.gives(expected, [&] { return each.call({on, placed}).read(); }); };
      if (AssertionResult warm = run(); !warm) return warm;
      const gate shut(cudaStreamLegacy, patience);
      if (AssertionResult result = run(); !result) return result;
      on.wait();
      if (!shut.is_shut())
        return testing::AssertionFailure() << each.name << " waited for the default stream";
    }
    return testing::AssertionSuccess();
  });
}

}  // namespace
}  // namespace colwarp::test
