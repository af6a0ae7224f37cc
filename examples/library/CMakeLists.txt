# A project that uses an installed warpsim, and adds a warp scheduler to it. See docs/library.md.
cmake_minimum_required(VERSION 3.22)
project(compare_schedulers LANGUAGES CXX)

find_package(warpsim 0.3 REQUIRED)
add_executable(compare_schedulers main.cpp furthest_behind.cpp)
target_link_libraries(compare_schedulers PRIVATE warpsim::warpsim)
