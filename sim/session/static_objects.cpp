// The device still runs while a program's exit handlers do, so a runtime library's static objects are never destroyed.

// The linker sends their registrations here, as cmake/runtime_library.cmake asks.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
