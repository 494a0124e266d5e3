#include "input.h"

#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>

namespace compute = boost::compute;

template <class T> struct Array {
  compute::buffer buffer;
  compute::buffer_iterator<T> begin, end;
  explicit Array(cl_mem memory) : buffer(memory), begin(buffer, 0), end(buffer, buffer.size() / sizeof(T)) {}
};

template <class Work> static void repeat_work(size_t repeat_count, Work work) {
  compute::command_queue queue(bench_queue);
  while (bench_start_next_round()) {
    for (size_t i = 0; i < repeat_count; i++) work(queue);
    queue.finish();
  }
}

static void run_sum(const size_t *arguments) {
  Array<float> bits(read_input("bits.bin", arguments[0]));
  float sum = 0;
  repeat_work(arguments[1], [&](auto &queue) { compute::reduce(bits.begin, bits.end, &sum, queue); });
  bench_send_result(&sum, sizeof sum);
}

static void run_scan(const size_t *arguments) {
  Array<cl_uint> keys(read_input("keys.bin", arguments[0])), out(bench_create_buffer(arguments[0], 0));
  repeat_work(arguments[1],
              [&](auto &queue) { compute::inclusive_scan(keys.begin, keys.end, out.begin, queue); });
  bench_send_buffer(out.buffer.get());
}

static void run_sort(const size_t *arguments) {
  Array<cl_uint> unsorted(read_input("keys.bin", arguments[0])), keys(bench_create_buffer(arguments[0], 0));
  repeat_work(arguments[1], [&](auto &queue) {
    compute::copy(unsorted.begin, unsorted.end, keys.begin, queue);
    queue.finish();
    bench_restart_clock();
    compute::sort(keys.begin, keys.end, queue);
  });
  bench_send_buffer(keys.buffer.get());
}

int main() {
  bench_create_context();
  const bench_function functions[] = {{"sum", run_sum}, {"scan", run_scan}, {"sort", run_sort}, {}};
  return bench_serve_requests(functions);
}
