# Kernel tests that run with no GPU:
#   cmake -S examples/ctest -B /tmp/kernel-tests && cmake --build /tmp/kernel-tests
#   build/bin/warpsim exec -- ctest --test-dir /tmp/kernel-tests -j8
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 90)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)  # All that warpsim asks of a project. It may be given with -D instead.
project(kernel_tests LANGUAGES CUDA)

add_executable(sum_test sum_test.cu)
target_compile_options(sum_test PRIVATE -lineinfo)

enable_testing()
foreach(count 1 31 32 33 255 256 257 10000)
  add_test(NAME sum_of_${count} COMMAND sum_test ${count})
endforeach()
